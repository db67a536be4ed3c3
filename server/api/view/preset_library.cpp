#include "api/view/preset_library.h"

#include <nlohmann/json.hpp>

#include "api/json/embedded.h"

namespace voxcast {

const Json& presetLibrary() {
    static const Json library = Json::parse(*embeddedFile("presets.json"));
    return library;
}

Field libraryEntry(const char* list, const Field& name) {
    const Json& entries = presetLibrary().at(list);
    std::vector<std::string_view> names;
    for (const Json& entry : entries) names.emplace_back(entry.at("name").get_ref<const std::string&>());
    return {entries[name.choice(names)], ErrorKind::Internal, "preset"};
}

}  // namespace voxcast
