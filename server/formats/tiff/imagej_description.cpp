#include "formats/tiff/imagej_description.h"

#include <algorithm>
#include <map>

#include "formats/io/byte_order.h"
#include "formats/io/text.h"

namespace voxcast {
namespace {

/// Undoes the escapes that occur in units. ImageJ escapes whatever is not ASCII, as Java does.
std::string unescapedUnit(std::string unit) {
    constexpr std::pair<std::string_view, std::string_view> kEscapes[] = {
        {"\\u00b5", "u"}, {"\\u03bc", "u"}, {"\\u00c5", "angstrom"}, {"\\u212b", "angstrom"}};
    for (const auto& [escape, meaning] : kEscapes) {
        if (text::lower(unit).starts_with(escape)) unit.replace(0, escape.size(), meaning);
    }
    return unit;
}

}  // namespace

std::optional<ImageJDescription> parseImageJDescription(std::string_view description) {
    description = text::trim(description);
    const std::string writer =
        text::keyOf(description.substr(0, std::min<std::size_t>(description.find('='), 16)));
    if (writer != "imagej" && writer != "scifio") return std::nullopt;

    std::map<std::string, std::string> fields;
    for (const std::string& line : text::split(description, "\r\n")) {
        const std::size_t equals = line.find('=');
        if (equals != std::string::npos)
            fields[text::keyOf(line.substr(0, equals))] =
                text::trim(std::string_view(line).substr(equals + 1));
    }
    const auto count = [&](const char* key) {
        return fields.contains(key) ? text::parse<std::int64_t>(fields[key]).value_or(0) : 1;
    };
    const auto number = [&](const char* key) { return text::parse<double>(fields[key]).value_or(0); };

    ImageJDescription imageJ{.channels = count("channels"),
                             .slices = count("slices"),
                             .frames = count("frames"),
                             .spacing = number("spacing"),
                             .units = {unescapedUnit(fields["unit"]), unescapedUnit(fields["yunit"]),
                                       unescapedUnit(fields["zunit"])},
                             .origin = {number("xorigin"), number("yorigin"), number("zorigin")}};
    if (fields.contains("images")) imageJ.images = count("images");
    const std::string order = text::lower(fields["order"]);
    if (std::ranges::is_permutation(order, imageJ.order)) imageJ.order = order;
    return imageJ;
}

// The metadata's first part is "IJIJ", followed by a kind and a count for each run of the other parts.
std::vector<glm::dvec3> parseImageJColors(std::span<const std::uint8_t> metadata,
                                          std::span<const std::uint32_t> lengths, std::endian byteOrder) {
    constexpr std::uint32_t kMagic = 0x494a494a;
    constexpr std::uint32_t kLookUpTables = 0x6c757473;
    constexpr std::size_t kEntries = 256;
    const auto wordAt = [&](std::size_t offset) {
        return unsignedIn(std::as_bytes(metadata.subspan(offset, 4)), byteOrder);
    };
    std::vector<glm::dvec3> colors;
    if (lengths.empty() || lengths[0] < 4 || lengths[0] > metadata.size() || wordAt(0) != kMagic)
        return colors;

    std::size_t part = 1;
    std::uint64_t start = lengths[0];
    for (std::size_t run = 4; run + 8 <= lengths[0]; run += 8) {
        for (std::uint64_t left = wordAt(run + 4); left > 0 && part < lengths.size(); --left) {
            const std::uint64_t end = start + lengths[part++];
            if (wordAt(run) == kLookUpTables && end - start == 3 * kEntries && end <= metadata.size()) {
                colors.emplace_back(metadata[end - 2 * kEntries - 1], metadata[end - kEntries - 1],
                                    metadata[end - 1]);
                colors.back() /= 255;
            }
            start = end;
        }
    }
    return colors;
}

}  // namespace voxcast
