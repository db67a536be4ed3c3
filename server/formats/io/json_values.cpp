#include "formats/io/json_values.h"

#include "formats/io/text.h"

namespace voxcast::json_values {

Json parseObject(const Source& source, std::string_view document) {
    constexpr int kDeepest = 64;
    const auto limitDepth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
        if (depth > kDeepest) source.reject("its JSON is nested too deeply");
        return true;
    };
    Json object = Json::parse(text::withNonFiniteQuoted(document), limitDepth,
                              /*allow_exceptions=*/false);
    if (!object.is_object()) source.reject("is truncated or corrupt: it is not a JSON object");
    return object;
}

const Json& member(const Json& object, const char* key) {
    static const Json null;
    const auto found = object.find(key);
    return found == object.end() ? null : *found;
}

const Json::array_t& elements(const Json& value) {
    static const Json::array_t none;
    return value.is_array() ? value.get_ref<const Json::array_t&>() : none;
}

std::string stringOf(const Json& value) {
    return value.is_string() ? value.get<std::string>() : "";
}

std::optional<double> numberOf(const Json& value) {
    const Json& only = value.is_array() && value.size() == 1 ? value.front() : value;
    return only.is_number() ? std::optional(only.get<double>()) : std::nullopt;
}

std::vector<double> numbersOf(const Json& value) {
    std::vector<double> numbers;
    for (const Json& element : elements(value)) {
        if (!element.is_number()) return {};
        numbers.push_back(element.get<double>());
    }
    return numbers;
}

}  // namespace voxcast::json_values
