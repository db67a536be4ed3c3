// This file holds TiffFile's handle, its chain of pages and its tags. The pixels are in tiff_pixels.cpp.

#include "formats/tiff/tiff_file.h"

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <unordered_set>
#include <utility>

#include "formats/io/byte_order.h"
#include "formats/reader/format.h"
#include "formats/tiff/imagej_description.h"
#include "formats/tiff/ome_xml.h"
#include "formats/tiff/shape_description.h"

namespace voxcast {
namespace {

/// Returns whether a warning means that data was lost. libtiff only warns where a tag lies past the file's
/// end, or where it makes up pixels for damaged data.
bool meansLostData(std::string_view module, std::string_view message) {
    return module == "JPEGLib" || module.starts_with("Fax") || message.starts_with("IO error") ||
           message.starts_with("Improper JPEG strip") ||
           message.find("greater than filesize") != std::string_view::npos;
}

}  // namespace

/// The functions through which libtiff reads the file and reports problems.
struct TiffFile::Callbacks {
    static TiffFile& self(void* handle) { return *static_cast<TiffFile*>(handle); }

    static tmsize_t read(thandle_t handle, void* into, tmsize_t count) {
        TiffFile& file = self(handle);
        if (count < 0 || file.position_ >= file.file_.size()) return 0;
        try {
            const std::size_t done =
                file.file_.readAt(file.position_ + file.readShift_,
                                  {static_cast<std::byte*>(into), static_cast<std::size_t>(count)});
            file.position_ += done;
            return static_cast<tmsize_t>(done);
        } catch (const std::exception&) {
            // No exception may cross libtiff, which reports the failed read itself.
            return -1;
        }
    }

    static toff_t seek(thandle_t handle, toff_t offset, int whence) {
        TiffFile& file = self(handle);
        if (whence != SEEK_SET) offset += whence == SEEK_CUR ? file.position_ : file.file_.size();
        return file.position_ = offset;
    }

    static tmsize_t write(thandle_t /*handle*/, void* /*from*/, tmsize_t /*count*/) { return -1; }
    static int close(thandle_t /*handle*/) { return 0; }
    static toff_t size(thandle_t handle) { return self(handle).file_.size(); }

    template <bool IsError>
    static int report(TIFF* /*tiff*/, void* handle, const char* module, const char* format, va_list values) {
        std::array<char, 200> message{};
        std::vsnprintf(message.data(), message.size(), format, values);
        TiffFile& file = self(handle);
        const bool lost = !IsError && meansLostData(module ? module : "", message.data());
        if ((IsError || lost) && file.complaint_.empty()) file.complaint_ = message.data();
        file.damaged_ |= lost;
        // Returning 1 keeps the message from libtiff's global handlers, which print.
        return 1;
    }
};

bool startsLikeTiff(std::string_view head) {
    using namespace std::string_view_literals;
    return std::ranges::any_of(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                               [&](std::string_view magic) { return head.starts_with(magic); });
}

TiffFile::TiffFile(const InputFile& file) : file_(file) {
    if (!startsLikeTiff(file.head(4))) file.source().reject("does not start as a TIFF file does");
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    if (!options) throw std::bad_alloc();
    constexpr std::uint64_t kCodecMemory = 256 << 20;
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), static_cast<tmsize_t>(2 * file.size() + kCodecMemory));
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), Callbacks::report<true>, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), Callbacks::report<false>, this);
    // In the mode, "m" keeps libtiff from mapping the file, and "c" keeps it from chopping up large strips.
    handle_ = TIFFClientOpenExt("TIFF", "rmc", this, Callbacks::read, Callbacks::write, Callbacks::seek,
                                Callbacks::close, Callbacks::size, nullptr, nullptr, options.get());
    if (handle_ && damaged_) TIFFClose(std::exchange(handle_, nullptr));
    throwIfFailed(!handle_);
    firstDirectory_ = directory_ = TIFFCurrentDirOffset(handle_);
}

TiffFile::~TiffFile() {
    TIFFClose(handle_);
}

void TiffFile::throwIfFailed(bool failed) {
    const std::string complaint = std::exchange(complaint_, {});
    if (std::exchange(damaged_, false) || failed) {
        file_.source().reject("is truncated or corrupt ({})",
                              complaint.empty() ? "bad TIFF data" : complaint);
    }
}

std::endian TiffFile::byteOrder() const {
    return TIFFIsBigEndian(handle_) ? std::endian::big : std::endian::little;
}

std::optional<std::uint64_t> TiffFile::storedNumber(std::uint64_t offset, std::size_t length) const {
    std::array<std::byte, 8> storage{};
    const std::span bytes = std::span(storage).first(length);
    if (offset >= file_.size() || file_.readAt(offset, bytes) != length) return std::nullopt;
    return unsignedIn(bytes, byteOrder());
}

// The chain is walked here because libtiff takes a chain that is cut off, or that loops, for one that ends.
std::vector<std::uint64_t> TiffFile::directories(std::size_t most) const {
    const Source& source = file_.source();
    std::vector<std::uint64_t> offsets;
    const auto numberAt = [&](std::uint64_t offset, std::size_t length) {
        const std::optional<std::uint64_t> number = storedNumber(offset, length);
        if (!number) source.reject("is truncated: its page {} lies past its end", offsets.size());
        return *number;
    };
    const bool big = TIFFIsBigTIFF(handle_) != 0;
    const std::size_t countBytes = big ? 8 : 2;
    const std::size_t entryBytes = big ? 20 : 12;
    std::unordered_set<std::uint64_t> seen;
    for (std::uint64_t next = firstDirectory_; next != 0 && offsets.size() < most;) {
        if (!seen.insert(next).second) source.reject("is corrupt: its chain of pages loops");
        offsets.push_back(next);
        const std::uint64_t entries = std::min(numberAt(next, countBytes), file_.size());
        next = numberAt(next + countBytes + entries * entryBytes, big ? 8 : 4);
    }
    if (std::ssize(offsets) > kMostPages)
        source.fail(ErrorKind::Unsupported, "has more than {} pages", kMostPages);
    return offsets;
}

void TiffFile::seek(std::uint64_t directory) {
    if (directory == 0) directory = firstDirectory_;
    if (directory == directory_) return;
    directory_ = 0;
    // The page is reached by its offset, since TIFFSetDirectory would walk the chain from its start for every
    // page.
    throwIfFailed(TIFFSetSubDirectory(handle_, directory) == 0);
    directory_ = directory;
}

bool TiffFile::isAuxiliary() const {
    std::uint32_t kind = 0;
    TIFFGetField(handle_, TIFFTAG_SUBFILETYPE, &kind);
    return (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
}

bool TiffFile::hasSeveralPages() {
    constexpr std::size_t kMostThumbnails = 16;
    const std::vector<std::uint64_t> pages = directories(kMostThumbnails);
    return std::any_of(pages.begin() + 1, pages.end(), [&](std::uint64_t page) {
        seek(page);
        return !isAuxiliary();
    });
}

std::vector<std::uint64_t> TiffFile::subDirectories() const {
    constexpr std::uint16_t kMostLevels = 32;
    std::uint16_t count = 0;
    const std::uint64_t* offsets = nullptr;
    if (!TIFFGetField(handle_, TIFFTAG_SUBIFD, &count, &offsets) || !offsets) return {};
    return {offsets, offsets + std::min(count, kMostLevels)};
}

// When it is given a description, tifffile writes its own as a second tag of the same number, which libtiff
// drops.
std::string TiffFile::secondDescription() const {
    constexpr std::uint64_t kMostEntries = 32;
    constexpr std::uint64_t kLongest = 1 << 20;
    const std::size_t wordBytes = TIFFIsBigTIFF(handle_) ? 8 : 4;
    const std::size_t countBytes = wordBytes == 8 ? 8 : 2;
    const std::uint64_t entries = std::min(storedNumber(directory_, countBytes).value_or(0), kMostEntries);
    bool seen = false;
    for (std::uint64_t index = 0; index < entries; ++index) {
        const std::uint64_t entry = directory_ + countBytes + index * (4 + 2 * wordBytes);
        const std::optional<std::uint64_t> tag = storedNumber(entry, 2);
        if (tag > std::uint64_t{TIFFTAG_IMAGEDESCRIPTION}) break;
        if (tag != std::uint64_t{TIFFTAG_IMAGEDESCRIPTION} || !std::exchange(seen, true)) continue;
        const std::uint64_t length = storedNumber(entry + 4, wordBytes).value_or(0);
        const std::uint64_t offset = storedNumber(entry + 4 + wordBytes, wordBytes).value_or(0);
        if (length <= wordBytes || length > kLongest || offset >= file_.size()) break;
        std::string text(length, '\0');
        text.resize(file_.readAt(offset, std::as_writable_bytes(std::span(text))));
        return text.substr(0, text.find('\0'));
    }
    return "";
}

std::string TiffFile::description() const {
    const char* text = nullptr;
    if (!TIFFGetField(handle_, TIFFTAG_IMAGEDESCRIPTION, &text) || !text) return "";
    if (looksLikeOmeXml(text) || parseImageJDescription(text)) return text;
    const std::string second = secondDescription();
    return parseShapeDescription(second) ? second : text;
}

Resolution TiffFile::resolution() const {
    float x = 0;
    float y = 0;
    std::uint16_t unit = RESUNIT_INCH;
    TIFFGetField(handle_, TIFFTAG_XRESOLUTION, &x);
    if (!TIFFGetField(handle_, TIFFTAG_YRESOLUTION, &y)) y = x;
    TIFFGetField(handle_, TIFFTAG_RESOLUTIONUNIT, &unit);
    return {x, y, unit == RESUNIT_INCH ? kMillimetresPerInch : unit == RESUNIT_CENTIMETER ? 10 : 0};
}

std::pair<const void*, std::size_t> TiffFile::privateValues(std::uint32_t tag, std::size_t valueBytes) const {
    const TIFFField* known = TIFFFindField(handle_, tag, TIFF_ANY);
    std::uint32_t count = 0;
    const void* values = nullptr;
    const bool found = known && TIFFFieldPassCount(known) && TIFFFieldReadCount(known) == TIFF_VARIABLE2 &&
                       (valueBytes == 0 || TIFFFieldSetGetSize(known) == static_cast<int>(valueBytes)) &&
                       TIFFGetField(handle_, tag, &count, &values) && values;
    return {values, found ? count : 0};
}

std::size_t TiffFile::privateTagLength(std::uint32_t tag) const {
    return privateValues(tag, 0).second;
}

void TiffFile::describeLook(VolumeHeader& header) const {
    std::uint16_t photometric = PHOTOMETRIC_MINISBLACK;
    std::uint16_t orientation = ORIENTATION_TOPLEFT;
    std::uint16_t compression = COMPRESSION_NONE;
    TIFFGetField(handle_, TIFFTAG_PHOTOMETRIC, &photometric);
    TIFFGetField(handle_, TIFFTAG_ORIENTATION, &orientation);
    TIFFGetField(handle_, TIFFTAG_COMPRESSION, &compression);
    header.inverted = photometric == PHOTOMETRIC_MINISWHITE;
    if (photometric == PHOTOMETRIC_RGB ||
        (photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG))
        header.channelLabels = colorChannelLabels(layout_.samples);
    if (orientation != ORIENTATION_TOPLEFT) {
        header.warnings.push_back(
            fmt::format("its Orientation of {} is not applied: x and y run along the stored rows and columns",
                        orientation));
    }

    std::array<const std::uint16_t*, 3> palette{};
    if (photometric != PHOTOMETRIC_PALETTE || blocks_.bits > 16 ||
        !TIFFGetField(handle_, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2])) {
        return;
    }
    // The palette is not applied: ImageJ stores a measurement with its look-up table this way, and the
    // indices are what was measured.
    const std::size_t entries = std::size_t{1} << blocks_.bits;
    const glm::dvec3 top(palette[0][entries - 1], palette[1][entries - 1], palette[2][entries - 1]);
    const double brightest = std::max({top.r, top.g, top.b});
    const auto rises = [&](const std::uint16_t* ramp) { return std::is_sorted(ramp, ramp + entries); };
    if (brightest > 0 && std::ranges::all_of(palette, rises)) {
        header.channelLabels = {{"", top / brightest}};
    } else {
        header.warnings.emplace_back("its palette is not applied: the values are the stored indices");
    }
}

}  // namespace voxcast
