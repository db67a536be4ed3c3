#include "formats/tiff/imagej_description.h"

#include <algorithm>

#include "formats/io/text.h"
#include "formats/tiff/settings.h"

namespace voxcast {
namespace {

/// Turns Java's escapes, which ImageJ writes for whatever is not ASCII, into UTF-8.
std::string withoutJavaEscapes(std::string_view escaped) {
    constexpr std::size_t kEscapeLength = 6;
    std::string plain;
    while (!escaped.empty()) {
        unsigned code = 0;
        const char* const end = escaped.data() + std::min(kEscapeLength, escaped.size());
        if (escaped.size() < kEscapeLength || !escaped.starts_with("\\u") ||
            std::from_chars(&escaped[2], end, code, 16).ptr != end) {
            plain += escaped.front();
            escaped.remove_prefix(1);
            continue;
        }
        const int following = code < 0x80 ? 0 : code < 0x800 ? 1 : 2;
        plain += static_cast<char>(std::array{0U, 0xc0U, 0xe0U}[following] | code >> 6 * following);
        for (int left = following; left-- > 0;) plain += static_cast<char>(0x80 | (code >> 6 * left & 0x3f));
        escaped.remove_prefix(kEscapeLength);
    }
    return plain;
}

}  // namespace

std::optional<ImageJDescription> parseImageJDescription(std::string_view description) {
    description = text::trim(description);
    const std::string writer =
        text::keyOf(description.substr(0, std::min<std::size_t>(description.find('='), 16)));
    if (writer != "imagej" && writer != "scifio") return std::nullopt;

    const Settings fields(description);
    const auto count = [&](const char* key) {
        return fields.has(key) ? text::parse<std::int64_t>(fields.text(key)).value_or(0) : 1;
    };
    const auto number = [&](const char* key) { return fields.number(key).value_or(0); };
    const auto unit = [&](const char* key) { return withoutJavaEscapes(fields.text(key)); };

    ImageJDescription imageJ{.channels = count("channels"),
                             .slices = count("slices"),
                             .frames = count("frames"),
                             .spacing = number("spacing"),
                             .units = {unit("unit"), unit("yunit"), unit("zunit")},
                             .origin = {number("xorigin"), number("yorigin"), number("zorigin")},
                             .interval = number("finterval"),
                             .timeUnit = unit("tunit"),
                             .function = text::parse<std::int64_t>(fields.text("cf")),
                             .zeroClip = text::lower(fields.text("zeroclip")) == "true",
                             .valueUnit = unit("vunit"),
                             .displayRange = {number("min"), number("max")}};
    if (fields.has("images")) imageJ.images = count("images");
    const std::string order = text::lower(fields.text("order"));
    if (std::ranges::is_permutation(order, imageJ.order)) imageJ.order = order;
    for (const char* key : {"c0", "c1", "c2", "c3", "c4"}) {
        if (!fields.number(key)) break;
        imageJ.coefficients.push_back(number(key));
    }
    return imageJ;
}

}  // namespace voxcast
