#include "formats/tiff/settings.h"

#include <algorithm>
#include <cmath>

#include "formats/io/text.h"

namespace voxcast {

Settings::Settings(std::string_view lines, std::string_view separators) {
    for (const std::string& line : text::split(lines, "\r\n")) {
        const std::size_t end = line.find_first_of(separators);
        if (end == std::string::npos) continue;
        values_.try_emplace(text::keyOf(line.substr(0, end)),
                            text::trim(std::string_view(line).substr(end + 1)));
    }
}

const std::string* Settings::find(std::string_view keys) const {
    for (const std::string& key : text::split(keys)) {
        if (const auto found = values_.find(key); found != values_.end()) return &found->second;
    }
    return nullptr;
}

std::string Settings::text(std::string_view keys) const {
    const std::string* value = find(keys);
    return value ? *value : "";
}

std::optional<double> Settings::number(std::string_view keys) const {
    std::string value = text(keys);
    if (value.ends_with(',')) value.pop_back();
    std::ranges::replace(value, ',', '.');
    const std::optional<double> parsed = text::parse<double>(value);
    return parsed && std::isfinite(*parsed) ? parsed : std::nullopt;
}

}  // namespace voxcast
