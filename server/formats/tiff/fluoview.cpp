// Olympus FluoView and Andor iQ list up to ten dimensions in one private tag, the fastest first.

#include <algorithm>

#include "formats/io/text.h"
#include "formats/reader/geometry.h"
#include "formats/tiff/acquisition.h"
#include "formats/tiff/quantities.h"

namespace voxcast {

std::optional<Acquisition> fluoViewAcquisition(TiffFile& tiff) {
    constexpr std::uint16_t kHeaderTag = 34361;
    // A dimension has a name of 16 bytes, a size, an origin, a step, and a unit of 64 bytes.
    constexpr std::uint64_t kFirstDimension = 284;
    constexpr std::uint64_t kDimensionBytes = 100;
    constexpr std::uint64_t kHeaderBytes = kFirstDimension + 10 * kDimensionBytes;
    constexpr std::array<text::Spellings<char>, 5> kLetters = {{
        {'x', "x"},
        {'y', "y"},
        {'z', "z"},
        {'t', "t time time1 animation event"},
        {'p', "xy montage"},
    }};
    const std::optional<TagEntry> tag = tiff.findTag(kHeaderTag);
    const Record header = tag ? tiff.recordAt(tag->offset, kHeaderBytes) : Record();
    if (header.bytes.size() < kHeaderBytes) return std::nullopt;

    Acquisition acquisition;
    for (std::uint64_t at = kFirstDimension, index = 0; at < kHeaderBytes; at += kDimensionBytes, ++index) {
        const std::int64_t size = header.int32At(at + 16);
        if (size < 1) continue;
        const char letter = text::meaningOf(header.text(at, 16), kLetters).value_or('c');
        const double step = header.doubleAt(at + 28);
        const std::string unit = header.text(at + 36, 64);
        // The first two dimensions are those of a page, even in a scan of x and z.
        if (const std::optional<double> millimetres = millimetresPer(unit);
            millimetres && (index < 2 || letter == 'z'))
            acquisition.voxelSize[index < 2 ? static_cast<int>(index) : 2] = step * (*millimetres * 1000);
        if (index < 2 || size == 1) continue;
        if (letter == 't') {
            const bool isFirst = std::ranges::count(acquisition.axes, 't', &LetteredAxis::letter) == 0;
            acquisition.interval = isFirst && !unit.empty() ? inSeconds(step, unit).value_or(0) : 0;
        }
        acquisition.axes.push_back({letter == 'x' || letter == 'y' ? 'z' : letter, size});
    }
    return acquisition;
}

}  // namespace voxcast
