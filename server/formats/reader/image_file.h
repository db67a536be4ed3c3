#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "formats/storage/source.h"
#include "render/volume/volume_reader.h"

namespace voxcast {

/// An unnamed axis that is longer than this is more likely to be z than channels.
inline constexpr std::int64_t kUsualChannels = 4;

/// The size of a page, and what each of its pixels holds.
struct PixelLayout {
    std::int64_t width = 0;
    std::int64_t height = 0;
    int samples = 1;
    /// The type of a sample once it is decoded.
    ScalarType type = ScalarType::UInt8;

    bool operator==(const PixelLayout&) const = default;

    [[nodiscard]] std::string text() const {
        return fmt::format("{}x{} with {} x {}", width, height, samples, nameOf(type));
    }
};

/// Where a page lies in its file.
struct PagePlace {
    /// The offset of a TIFF page's directory, or 0 for the file's first page.
    std::uint64_t directory = 0;
    /// A page without a directory of its own has its pixels this many bytes past those of `directory`.
    std::uint64_t shift = 0;
};

/// A rectangle of some of a page's samples.
struct PageWindow {
    std::int64_t x = 0;
    std::int64_t y = 0;
    std::int64_t width = 0;
    std::int64_t height = 0;
    int firstSample = 0;
    int samples = 1;
};

/// What TIFF's resolution tags or PNG's pHYs chunk say: pixels for each unit of length, or 0 where the file
/// is silent.
struct Resolution {
    double x = 0;
    double y = 0;
    /// The length of the unit, or 0 where the file names none.
    double unitMillimetres = 0;
};

inline constexpr double kMillimetresPerInch = 25.4;

/// An open TIFF or PNG file, for one thread. It starts at its first page.
class ImageFile {
public:
    virtual ~ImageFile() = default;

    /// Turns to a page. Throws if the page cannot be decoded, or if the file is too short for it.
    virtual PixelLayout select(const PagePlace& place) = 0;
    /// Fills `planes` from the selected page, with one packed plane after another for each sample.
    virtual void decode(const PageWindow& window, std::byte* planes) = 0;

    /// Returns whether the file has a second page that is no thumbnail. This may turn to another page.
    [[nodiscard]] virtual bool hasSeveralPages() { return false; }
    [[nodiscard]] virtual std::string description() const { return {}; }
    [[nodiscard]] virtual Resolution resolution() const = 0;
    /// Notes in `header` how the selected page is meant to be shown: its channels' colours, and whether it is
    /// inverted.
    virtual void describeLook(VolumeHeader& header) const = 0;
};

}  // namespace voxcast
