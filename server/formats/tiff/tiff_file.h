#pragma once

#include <array>
#include <bit>
#include <exception>
#include <optional>
#include <vector>

#include "formats/reader/image_file.h"
#include "formats/tiff/record.h"

struct tiff;

namespace voxcast {

/// This limit bounds the memory that a table of pages takes.
inline constexpr std::int64_t kMostPages = 1 << 22;

inline constexpr std::uint16_t kZeissLsmTag = 34412;
inline constexpr std::uint16_t kMdGelTag = 33445;

bool startsLikeTiff(std::string_view head);

/// One entry of a page's directory.
struct TagEntry {
    std::uint16_t type = 0;
    std::uint64_t count = 0;
    /// Where the values lie in the file, be that within the entry or elsewhere.
    std::uint64_t offset = 0;
};

/// Reads a TIFF file through libtiff, whose messages become the causes of errors. It borrows its InputFile.
class TiffFile final : public ImageFile {
public:
    explicit TiffFile(const InputFile& file);
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;
    ~TiffFile() override;

    PixelLayout select(const PagePlace& place) override;
    void decode(const PageWindow& window, std::byte* planes) override;
    [[nodiscard]] DecodingNeeds needs() const override;
    [[nodiscard]] bool hasSeveralPages() override;
    [[nodiscard]] std::string description() const override;
    [[nodiscard]] Resolution resolution() const override;
    [[nodiscard]] int orientation() const override;
    [[nodiscard]] ValueMeaning valueMeaning() const override;
    [[nodiscard]] int paletteSamples() const override;
    void describeLook(VolumeHeader& header) const override;

    [[nodiscard]] const InputFile& file() const { return file_; }

    /// Returns the offsets of the first `most` pages. Throws if their chain is cut off or loops.
    [[nodiscard]] std::vector<std::uint64_t> directories(std::size_t most = kMostPages + 1) const;

    /// Turns to a page for its tags alone, which works even where select() would refuse it.
    void seek(std::uint64_t directory);
    /// Returns whether the page is a smaller copy of another, or a mask.
    [[nodiscard]] bool isAuxiliary() const;
    [[nodiscard]] std::vector<std::uint64_t> subDirectories() const;
    /// Returns where the selected page's pixels start.
    [[nodiscard]] std::uint64_t pixelOffset() const { return blockOffset(0); }

    /// Finds a tag in the file itself, since libtiff drops repeated tags and misreads some makers' own. A
    /// `directory` of 0 stands for the page that was last turned to. `skipped` entries of the tag are passed
    /// over.
    [[nodiscard]] std::optional<TagEntry> findTag(std::uint16_t tag, std::uint64_t directory = 0,
                                                  int skipped = 0) const;
    /// Returns the stored bytes of what findTag() finds, or none.
    [[nodiscard]] Record tagValue(std::uint16_t tag, std::uint64_t directory = 0, int skipped = 0) const;
    /// Returns only the first `longest` of those bytes, for a tag that is read from many pages.
    [[nodiscard]] Record tagStart(std::uint16_t tag, std::uint64_t directory, std::uint64_t longest) const;
    /// Returns up to `length` bytes. There are fewer at the file's end, and never more than 64 MiB.
    [[nodiscard]] Record recordAt(std::uint64_t offset, std::uint64_t length) const;
    /// Returns the directory with the tags of a Molecular Dynamics gel, if the file is one.
    [[nodiscard]] std::optional<std::uint64_t> gelDirectory() const;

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

    /// How the rows of a block are got.
    enum class Access { Uncompressed, WholeBlock, RowByRow };

    using Palette = std::vector<std::array<std::uint8_t, 3>>;

    template <typename Value>
    [[nodiscard]] Value field(std::uint32_t tag, Value fallback) const;
    /// Returns the number stored at `offset`, or nothing if it lies past the file's end.
    [[nodiscard]] std::optional<std::uint64_t> storedNumber(std::uint64_t offset, std::size_t length) const;
    void mendBitsPerSample(std::uint64_t directory);
    void throwIfFailed(bool failed);

    [[nodiscard]] Palette palette() const;
    [[nodiscard]] bool isInverted() const;
    void decodeThroughPalette(const PageWindow& window, std::byte* planes);

    void checkColorModel();
    void readLayout();
    void checkBlocks();
    void checkLimits() const;
    [[nodiscard]] std::uint64_t decodedBytes(std::int64_t block) const;
    [[nodiscard]] std::uint64_t blockOffset(std::int64_t block) const;
    [[nodiscard]] std::uint64_t storedBytes(std::int64_t block) const;

    void decodeStored(const PageWindow& window, std::byte* planes);
    /// Returns at least one and at most `count` rows of a block, from its row `first` on.
    std::span<const std::byte> rowsOf(std::int64_t block, std::int64_t first, std::int64_t count);
    void readUncompressed(std::int64_t block, std::int64_t first, std::int64_t count);
    void readWholeBlock(std::int64_t block);
    void readRow(std::int64_t block, std::int64_t row);

    const InputFile& file_;
    std::endian order_ = std::endian::little;
    /// The length of an offset, which is 8 in BigTIFF.
    std::size_t wordBytes_ = 4;
    /// Zeiss's LSM files break several of TIFF's rules.
    bool zeiss_ = false;
    tiff* handle_ = nullptr;
    std::uint64_t position_ = 0;
    std::uint64_t firstDirectory_ = 0;
    std::uint64_t directory_ = 0;
    /// libtiff is shown `patch_` in place of the bytes at `patchOffset_`.
    std::string patch_;
    std::uint64_t patchOffset_ = 0;
    /// libtiff's first complaint since the last check, and whether the data is damaged even if libtiff
    /// reports success.
    std::string complaint_;
    bool damaged_ = false;
    std::exception_ptr readFailure_;

    PagePlace place_;
    /// The layout as it is stored, before any palette.
    PixelLayout layout_;
    Blocks blocks_;
    Access access_ = Access::WholeBlock;
    std::uint64_t longestStoredBlock_ = 0;
    std::vector<std::byte> rows_;
    /// The compressed block that `rows_` came from, or -1, and the next row of it if it is read row by row.
    std::int64_t heldBlock_ = -1;
    std::int64_t nextRow_ = 0;
};

}  // namespace voxcast
