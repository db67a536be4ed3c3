#pragma once

#include <bit>
#include <optional>
#include <vector>

#include "formats/reader/image_file.h"

struct tiff;

namespace voxcast {

/// This limit bounds the memory that a table of pages takes.
inline constexpr std::int64_t kMostPages = 1 << 22;

bool startsLikeTiff(std::string_view head);

/// Reads a TIFF file through libtiff, whose messages become the causes of errors. It borrows its InputFile.
class TiffFile final : public ImageFile {
public:
    explicit TiffFile(const InputFile& file);
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;
    ~TiffFile() override;

    PixelLayout select(const PagePlace& place) override;
    void decode(const PageWindow& window, std::byte* planes) override;
    [[nodiscard]] bool hasSeveralPages() override;
    [[nodiscard]] std::string description() const override;
    [[nodiscard]] Resolution resolution() const override;
    void describeLook(VolumeHeader& header) const override;

    [[nodiscard]] const InputFile& file() const { return file_; }
    [[nodiscard]] std::endian byteOrder() const;

    /// Returns the offsets of the first `most` pages. Throws if their chain is cut off or loops.
    [[nodiscard]] std::vector<std::uint64_t> directories(std::size_t most = kMostPages + 1) const;

    /// Turns to a page for its tags alone, which works even where select() would refuse it.
    void seek(std::uint64_t directory);
    /// Returns whether the page is a smaller copy of another, or a mask.
    [[nodiscard]] bool isAuxiliary() const;
    [[nodiscard]] std::vector<std::uint64_t> subDirectories() const;
    /// Returns the number of values in a tag that libtiff does not know.
    [[nodiscard]] std::size_t privateTagLength(std::uint32_t tag) const;
    /// Returns the values of a tag that libtiff does not know, or none unless they have the size of `Value`.
    template <typename Value>
    [[nodiscard]] std::span<const Value> privateTag(std::uint32_t tag) const {
        const auto [values, count] = privateValues(tag, sizeof(Value));
        return {static_cast<const Value*>(values), count};
    }

    /// Places `count` pages one after another from the selected page's pixels on, as ImageJ stores large
    /// stacks. Returns nothing if those pixels are compressed or scattered, or if the file is too short.
    [[nodiscard]] std::optional<std::vector<PagePlace>> contiguousPages(std::int64_t count) const;

private:
    struct Callbacks;

    /// How the selected page is cut into strips or tiles.
    struct Blocks {
        bool tiled = false;
        std::int64_t width = 0;
        std::int64_t height = 0;
        std::int64_t across = 0;
        std::int64_t down = 0;
        std::int64_t count = 0;
        /// The samples of a pixel that one block holds, which is 1 where each sample has its own blocks.
        int samples = 1;
        int bits = 8;
        std::uint64_t rowBytes = 0;
    };

    template <typename Value>
    [[nodiscard]] Value field(std::uint32_t tag, Value fallback) const;
    [[nodiscard]] std::pair<const void*, std::size_t> privateValues(std::uint32_t tag,
                                                                    std::size_t valueBytes) const;
    /// Returns the number stored at `offset`, or nothing if it lies past the file's end.
    [[nodiscard]] std::optional<std::uint64_t> storedNumber(std::uint64_t offset, std::size_t length) const;
    [[nodiscard]] std::string secondDescription() const;
    void throwIfFailed(bool failed);

    void checkColorModel();
    void readLayout();
    void checkBlocks() const;
    [[nodiscard]] std::uint64_t decodedBytes(std::int64_t block) const;
    void readBlock(std::int64_t block);

    const InputFile& file_;
    tiff* handle_ = nullptr;
    std::uint64_t position_ = 0;
    std::uint64_t firstDirectory_ = 0;
    std::uint64_t directory_ = 0;
    std::uint64_t pageShift_ = 0;
    /// This shift is added to libtiff's offsets, but only while it reads pixels.
    std::uint64_t readShift_ = 0;
    /// libtiff's first complaint since the last check, and whether the data is damaged even if libtiff
    /// reports success.
    std::string complaint_;
    bool damaged_ = false;
    PixelLayout layout_;
    Blocks blocks_;
    std::vector<std::byte> block_;
};

}  // namespace voxcast
