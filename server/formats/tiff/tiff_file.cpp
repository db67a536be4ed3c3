// This file holds TiffFile's handle, its chain of pages and its tags. A page's layout is in
// tiff_layout.cpp, its pixels are in tiff_pixels.cpp, and what they mean is in tiff_values.cpp.

#include "formats/tiff/tiff_file.h"

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <unordered_set>
#include <utility>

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

std::uint64_t lengthOfValues(const TagEntry& entry) {
    return entry.type <= TIFF_IFD8 ? entry.count * TIFFDataWidth(static_cast<TIFFDataType>(entry.type)) : 0;
}

}  // namespace

/// The functions through which libtiff reads the file and reports problems.
struct TiffFile::Callbacks {
    static TiffFile& self(void* handle) { return *static_cast<TiffFile*>(handle); }

    static tmsize_t read(thandle_t handle, void* into, tmsize_t count) {
        TiffFile& file = self(handle);
        if (count < 0 || file.position_ >= file.file_.size()) return 0;
        try {
            const std::span bytes(static_cast<std::byte*>(into), static_cast<std::size_t>(count));
            const std::size_t done = file.file_.readAt(file.position_, bytes);
            if (file.patchOffset_ >= file.position_ &&
                file.patchOffset_ + file.patch_.size() <= file.position_ + done)
                std::ranges::copy(std::as_bytes(std::span(file.patch_)),
                                  bytes.data() + (file.patchOffset_ - file.position_));
            file.position_ += done;
            return static_cast<tmsize_t>(done);
        } catch (...) {
            // No exception may cross libtiff.
            file.readFailure_ = std::current_exception();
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
    const std::string magic = file.head(4);
    if (!startsLikeTiff(magic)) file.source().reject("does not start as a TIFF file does");
    if (magic[0] == 'M') order_ = std::endian::big;
    if (magic.find('+') != std::string::npos) wordBytes_ = 8;
    firstDirectory_ = directory_ = storedNumber(wordBytes_, wordBytes_).value_or(0);
    zeiss_ = findTag(kZeissLsmTag).has_value();
    mendBitsPerSample(directory_);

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
    if (handle_ && (damaged_ || readFailure_)) TIFFClose(std::exchange(handle_, nullptr));
    throwIfFailed(!handle_);
}

TiffFile::~TiffFile() {
    TIFFClose(handle_);
}

void TiffFile::throwIfFailed(bool failed) {
    if (readFailure_) std::rethrow_exception(readFailure_);
    const std::string complaint = std::exchange(complaint_, {});
    if (std::exchange(damaged_, false) || failed) {
        file_.source().reject("is truncated or corrupt ({})",
                              complaint.empty() ? "bad TIFF data" : complaint);
    }
}

Record TiffFile::recordAt(std::uint64_t offset, std::uint64_t length) const {
    constexpr std::uint64_t kLongest = 64 << 20;
    Record record{.order = order_};
    if (offset >= file_.size()) return record;
    record.bytes.resize(std::min({length, kLongest, file_.size() - offset}));
    record.bytes.resize(file_.readAt(offset, std::as_writable_bytes(std::span(record.bytes))));
    return record;
}

std::optional<std::uint64_t> TiffFile::storedNumber(std::uint64_t offset, std::size_t length) const {
    const Record record = recordAt(offset, length);
    if (record.bytes.size() != length) return std::nullopt;
    return record.unsignedAt(0, length);
}

std::optional<TagEntry> TiffFile::findTag(std::uint16_t tag, std::uint64_t directory, int skipped) const {
    constexpr std::uint64_t kMostEntries = 4096;
    if (directory == 0) directory = directory_;
    const std::size_t countBytes = wordBytes_ == 8 ? 8 : 2;
    const std::size_t entryBytes = 4 + 2 * wordBytes_;
    const std::uint64_t count = std::min(storedNumber(directory, countBytes).value_or(0), kMostEntries);
    const Record entries = recordAt(directory + countBytes, count * entryBytes);
    for (std::size_t at = 0; at + entryBytes <= entries.bytes.size(); at += entryBytes) {
        if (entries.unsignedAt(at, 2) != tag || skipped-- > 0) continue;
        const std::size_t valueAt = at + 4 + wordBytes_;
        TagEntry entry{static_cast<std::uint16_t>(entries.unsignedAt(at + 2, 2)),
                       std::min(entries.unsignedAt(at + 4, wordBytes_), file_.size()),
                       directory + countBytes + valueAt};
        if (lengthOfValues(entry) > wordBytes_) entry.offset = entries.unsignedAt(valueAt, wordBytes_);
        return entry;
    }
    return std::nullopt;
}

Record TiffFile::tagValue(std::uint16_t tag, std::uint64_t directory, int skipped) const {
    const std::optional<TagEntry> entry = findTag(tag, directory, skipped);
    return entry ? recordAt(entry->offset, lengthOfValues(*entry)) : Record();
}

Record TiffFile::tagStart(std::uint16_t tag, std::uint64_t directory, std::uint64_t longest) const {
    const std::optional<TagEntry> entry = findTag(tag, directory);
    return entry ? recordAt(entry->offset, std::min(lengthOfValues(*entry), longest)) : Record();
}

// For two channels, Zeiss writes the offset of the two bit depths where TIFF wants the depths themselves.
void TiffFile::mendBitsPerSample(std::uint64_t directory) {
    patch_.clear();
    const std::optional<TagEntry> entry = zeiss_ ? findTag(TIFFTAG_BITSPERSAMPLE, directory) : std::nullopt;
    if (!entry || entry->type != TIFF_SHORT || entry->count != 2) return;
    const Record stated = recordAt(entry->offset, 4);
    if (stated.unsignedAt(0, 2) == stated.unsignedAt(2, 2)) return;
    patch_ = recordAt(stated.unsignedAt(0), 4).bytes;
    patchOffset_ = entry->offset;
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
    const bool big = wordBytes_ == 8;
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
    mendBitsPerSample(directory);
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

std::string TiffFile::description() const {
    const char* text = nullptr;
    if (!TIFFGetField(handle_, TIFFTAG_IMAGEDESCRIPTION, &text) || !text) return "";
    if (looksLikeOmeXml(text) || parseImageJDescription(text)) return text;
    // When it is given a description, tifffile writes its own as a second tag of the same number.
    const std::string second = tagValue(TIFFTAG_IMAGEDESCRIPTION, 0, /*skipped=*/1).text();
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

int TiffFile::orientation() const {
    std::uint16_t code = ORIENTATION_TOPLEFT;
    TIFFGetField(handle_, TIFFTAG_ORIENTATION, &code);
    return code;
}

}  // namespace voxcast
