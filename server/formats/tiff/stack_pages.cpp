#include "formats/tiff/stack_pages.h"

#include "formats/png/png_file.h"
#include "formats/tiff/tiff_file.h"

namespace voxcast {

void ImageStack::applyPalettes(int paletteSamples) {
    if (paletteSamples == 0 || layout.samples > 1) return;
    layout.samples = paletteSamples;
    layout.type = ScalarType::UInt8;
    for (StackPage& page : pages) page.place.paletteSamples = paletteSamples;
    meanings = {ValueMeaning{}};
}

std::unique_ptr<ImageFile> openImageFile(const InputFile& file) {
    const std::string head = file.head(8);
    if (startsLikePng(head)) return openPng(file);
    if (!startsLikeTiff(head)) file.source().reject("is neither a TIFF nor a PNG file");
    return std::make_unique<TiffFile>(file);
}

std::int64_t pageCount(const Source& source, const std::vector<Axis>& axes) {
    std::int64_t count = 1;
    for (const Axis& axis : axes) {
        if (axis.size < 1) source.reject("its description gives an axis the size {}", axis.size);
        if (axis.size > kMostPages / count)
            source.reject("its description asks for over {} pages", kMostPages);
        count *= axis.size;
    }
    return count;
}

}  // namespace voxcast
