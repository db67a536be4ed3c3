#include "formats/tiff/shape_description.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "formats/io/text.h"

namespace voxcast {

std::optional<ShapeDescription> parseShapeDescription(std::string_view description) {
    using Json = nlohmann::json;
    constexpr std::size_t kMostAxes = 32;
    ShapeDescription array;
    constexpr std::string_view kOldStyle = "shape=";
    if (description.starts_with(kOldStyle)) {
        for (const std::string& size : text::split(description.substr(kOldStyle.size()), "(), \r\n"))
            array.shape.push_back(text::parse<std::int64_t>(size).value_or(0));
    } else if (description.starts_with('{')) {
        const auto shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
            return depth <= 2;
        };
        Json fields =
            Json::parse(text::withNonFiniteQuoted(description), shallow, /*allow_exceptions=*/false);
        if (!fields.is_object() || !fields["shape"].is_array()) return std::nullopt;
        for (const Json& size : fields["shape"])
            array.shape.push_back(size.is_number_integer() ? size.get<std::int64_t>() : 0);
        if (fields["axes"].is_string()) array.axes = text::lower(fields["axes"].get<std::string>());
        if (fields["spacing"].is_number()) array.spacing = fields["spacing"].get<double>();
        if (fields["unit"].is_string()) array.unit = fields["unit"].get<std::string>();
        if (fields["finterval"].is_number()) array.interval = fields["finterval"].get<double>();
        if (fields["tunit"].is_string()) array.timeUnit = fields["tunit"].get<std::string>();
    }
    if (array.shape.empty() || array.shape.size() > kMostAxes || std::ranges::min(array.shape) < 1)
        return std::nullopt;
    if (array.axes.size() != array.shape.size()) array.axes.assign(array.shape.size(), 'q');
    return array;
}

}  // namespace voxcast
