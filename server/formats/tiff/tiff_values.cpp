// This file reads what a TIFF page's numbers mean: its palette, and the mappings that various writers state.

#include <tiffio.h>

#include <algorithm>
#include <cmath>

#include <pugixml.hpp>

#include "formats/io/text.h"
#include "formats/reader/format.h"
#include "formats/tiff/imagej_description.h"
#include "formats/tiff/imagej_values.h"
#include "formats/tiff/tiff_file.h"

namespace voxcast {
namespace {

/// Reads the scale, offset and unit of each band, and the number for missing data.
ValueMeaning gdalMeaning(const TiffFile& tiff, const PixelLayout& layout) {
    constexpr std::uint16_t kMetadataTag = 42112;
    constexpr std::uint16_t kNoDataTag = 42113;
    ValueMeaning meaning;
    std::optional<double> noData = text::parse<double>(text::trim(tiff.tagValue(kNoDataTag).text()));
    // The text has more or fewer digits than the float that it stands for.
    if (noData && layout.type == ScalarType::Float32) noData = static_cast<float>(*noData);
    if (noData && std::isfinite(*noData)) meaning.noData = noData;

    pugi::xml_document document;
    if (!document.load_string(tiff.tagValue(kMetadataTag).text().c_str())) return meaning;
    meaning.maps.resize(layout.samples);
    std::vector<std::string> units(layout.samples);
    for (const pugi::xml_node& item : document.child("GDALMetadata").children("Item")) {
        const int sample = item.attribute("sample").as_int(-1);
        if (sample < 0 || sample >= layout.samples) continue;
        const std::string role = text::lower(item.attribute("role").value());
        const std::string_view value = text::trim(item.child_value());
        if (role == "scale") meaning.maps[sample].slope = text::parse<double>(value).value_or(1);
        if (role == "offset") meaning.maps[sample].intercept = text::parse<double>(value).value_or(0);
        if (role == "unittype") units[sample] = value;
    }
    if (std::ranges::count(units, units[0]) == layout.samples) meaning.unit = units[0];
    return meaning;
}

ValueMeaning gelMeaning(const TiffFile& tiff, std::uint64_t directory) {
    constexpr std::uint16_t kScaleTag = 33446;
    constexpr std::uint16_t kUnitTag = 33452;
    constexpr std::uint64_t kSquareRoots = 2;
    const Record encoding = tiff.tagValue(kMdGelTag, directory);
    const double stated = tiff.tagValue(kScaleTag, directory).ratioAt(0);
    const double scale = stated > 0 ? stated : 1;
    ValueMap map{.slope = scale};
    if (encoding.unsignedAt(0, std::min<std::size_t>(encoding.bytes.size(), 4)) == kSquareRoots)
        map.curve = [scale](double root) { return root * root * scale; };
    return {.maps = {map}, .unit = std::string(text::trim(tiff.tagValue(kUnitTag, directory).text()))};
}

/// Returns whether the red, green and blue of a palette all rise, or all fall.
bool changesOneWay(const std::vector<std::array<std::uint8_t, 3>>& colors) {
    const auto isOrdered = [&](auto order) {
        return std::ranges::all_of(std::array<std::size_t, 3>{0, 1, 2}, [&](std::size_t part) {
            return std::ranges::is_sorted(colors, order, [part](const auto& color) { return color[part]; });
        });
    };
    return isOrdered(std::less{}) || isOrdered(std::greater{});
}

}  // namespace

std::optional<std::uint64_t> TiffFile::gelDirectory() const {
    for (const std::uint64_t directory : directories(2)) {
        if (findTag(kMdGelTag, directory)) return directory;
    }
    return std::nullopt;
}

ValueMeaning TiffFile::valueMeaning() const {
    if (const auto imageJ = parseImageJDescription(description()))
        return imageJMeaning(*imageJ, layout_, isInverted());
    if (const auto directory = gelDirectory()) return gelMeaning(*this, *directory);
    return gdalMeaning(*this, layout_);
}

TiffFile::Palette TiffFile::palette() const {
    std::uint16_t photometric = PHOTOMETRIC_MINISBLACK;
    TIFFGetField(handle_, TIFFTAG_PHOTOMETRIC, &photometric);
    std::array<const std::uint16_t*, 3> ramps{};
    if (photometric != PHOTOMETRIC_PALETTE || blocks_.bits > 16 || layout_.samples != 1 ||
        !TIFFGetField(handle_, TIFFTAG_COLORMAP, &ramps[0], &ramps[1], &ramps[2])) {
        return {};
    }
    Palette colors(std::size_t{1} << blocks_.bits);
    // Some writers store 8-bit colours where TIFF wants 16 bits.
    const bool wide = std::ranges::any_of(ramps, [&](const std::uint16_t* ramp) {
        return *std::max_element(ramp, ramp + colors.size()) > 255;
    });
    for (std::size_t index = 0; index < colors.size(); ++index) {
        for (std::size_t part = 0; part < 3; ++part)
            colors[index][part] = static_cast<std::uint8_t>(ramps[part][index] >> (wide ? 8 : 0));
    }
    return colors;
}

int TiffFile::paletteSamples() const {
    const Palette colors = palette();
    bool isRamp = true;
    bool isGrey = true;
    for (std::size_t index = 0; index < colors.size(); ++index) {
        const double fraction = static_cast<double>(index) / static_cast<double>(colors.size() - 1);
        for (std::size_t part = 0; part < 3; ++part) {
            isRamp = isRamp && std::abs(colors[index][part] - fraction * colors.back()[part]) < 2;
            isGrey = isGrey && colors[index][part] == colors[index][0];
        }
    }
    // An even ramp from black is no more than a channel's colour. What ImageJ stores is a measurement,
    // whatever look-up table comes with it.
    if (isRamp || parseImageJDescription(description())) return 0;
    return isGrey ? 1 : 3;
}

void TiffFile::decodeThroughPalette(const PageWindow& window, std::byte* planes) {
    const Palette colors = palette();
    const std::size_t count = window.width * window.height;
    const std::size_t indexBytes = byteSize(layout_.type);
    std::vector<std::byte> indices(count * indexBytes);
    decodeStored({window.x, window.y, window.width, window.height}, indices.data());
    for (int sample = window.firstSample; sample < window.firstSample + window.samples; ++sample) {
        for (std::size_t pixel = 0; pixel < count; ++pixel) {
            const std::uint64_t index =
                unsignedIn(std::span(indices).subspan(pixel * indexBytes, indexBytes), std::endian::native);
            // A page without a palette among those with one is grey.
            *planes++ = static_cast<std::byte>(index < colors.size() ? colors[index][sample]
                                                                     : std::min<std::uint64_t>(index, 255));
        }
    }
}

bool TiffFile::isInverted() const {
    std::uint16_t photometric = PHOTOMETRIC_MINISBLACK;
    TIFFGetField(handle_, TIFFTAG_PHOTOMETRIC, &photometric);
    const Palette colors = palette();
    return photometric == PHOTOMETRIC_MINISWHITE ||
           (!colors.empty() && colors.front() > colors.back() && changesOneWay(colors));
}

void TiffFile::describeLook(VolumeHeader& header) const {
    std::uint16_t photometric = PHOTOMETRIC_MINISBLACK;
    std::uint16_t compression = COMPRESSION_NONE;
    TIFFGetField(handle_, TIFFTAG_PHOTOMETRIC, &photometric);
    TIFFGetField(handle_, TIFFTAG_COMPRESSION, &compression);
    if (place_.paletteSamples == 3) header.channelLabels = colorChannelLabels(3);
    if (place_.paletteSamples > 0) return;
    header.inverted = isInverted();
    if (photometric == PHOTOMETRIC_RGB ||
        (photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG))
        header.channelLabels = colorChannelLabels(layout_.samples);

    const Palette colors = palette();
    if (colors.empty()) return;
    const auto [red, green, blue] = std::max(colors.front(), colors.back());
    const double brightest = std::max({red, green, blue});
    if (brightest > 0 && changesOneWay(colors)) {
        header.channelLabels = {{"", glm::dvec3(red, green, blue) / brightest}};
    } else {
        header.warnings.emplace_back(
            "its values are measurements, and are shown without its palette of many hues");
    }
}

}  // namespace voxcast
