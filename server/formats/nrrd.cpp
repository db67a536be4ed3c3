// NRRD, with attached or detached data: https://teem.sourceforge.net/nrrd/format.html

#include <algorithm>
#include <array>

#include "formats/nrrd_geometry.h"
#include "formats/nrrd_header.h"
#include "formats/text.h"
#include "formats/voxel_block.h"

namespace voxcast {
namespace {

template <typename Meaning>
struct Spellings {
    Meaning meaning;
    /// As text::keyOf() gives them.
    std::string_view keys;
};

constexpr std::array<Spellings<ScalarType>, 10> kTypes = {{
    {ScalarType::Int8, "signedchar char int8 int8t"},
    {ScalarType::UInt8, "uchar unsignedchar uint8 uint8t"},
    {ScalarType::Int16, "short shortint signedshort signedshortint int16 int16t"},
    {ScalarType::UInt16, "ushort unsignedshort unsignedshortint uint16 uint16t"},
    {ScalarType::Int32, "int signedint int32 int32t"},
    {ScalarType::UInt32, "uint unsignedint uint32 uint32t"},
    {ScalarType::Int64, "longlong longlongint signedlonglong signedlonglongint int64 int64t"},
    {ScalarType::UInt64, "ulonglong unsignedlonglong unsignedlonglongint uint64 uint64t"},
    {ScalarType::Float32, "float float32"},
    {ScalarType::Float64, "double float64"},
}};

constexpr std::array<Spellings<Encoding>, 5> kEncodings = {{
    {Encoding::Raw, "raw"},
    {Encoding::Gzip, "gzip gz"},
    {Encoding::Bzip2, "bzip2 bz2"},
    {Encoding::Ascii, "ascii text txt"},
    {Encoding::Hex, "hex"},
}};

constexpr std::array<Spellings<std::endian>, 2> kByteOrders = {{
    {std::endian::little, "little littleendian"},
    {std::endian::big, "big bigendian"},
}};

template <typename Meaning, std::size_t Count>
Meaning meaningOf(const NrrdHeader& nrrd, std::string_view name,
                  const std::array<Spellings<Meaning>, Count>& choices) {
    const std::string_view value = nrrd.requiredField(name);
    for (const auto& choice : choices) {
        if (std::ranges::count(text::split(choice.keys), text::keyOf(value)) > 0) return choice.meaning;
    }
    nrrd.source().fail(ErrorKind::Unsupported, "the NRRD {} {} is not supported", name, text::excerpt(value));
}

std::int64_t skipField(const NrrdHeader& nrrd, std::string_view name, std::int64_t least) {
    const std::int64_t value = nrrd.field(name).empty() ? 0 : nrrd.integer(name, nrrd.field(name));
    if (value < least) nrrd.source().reject("\"{}\" cannot be {}", name, value);
    return value;
}

/// "byte skip: -1" puts the values at the very end, which only decompressing can find.
std::uint64_t bytesBeforeLast(const VoxelBlock& block, const InputFile& file, std::uint64_t offset,
                              std::uint64_t bytes) {
    constexpr std::uint64_t kLongestPreamble = 64 << 20;
    const std::uint64_t limit = block.encoding == Encoding::Raw ? file.size() + 1 : bytes + kLongestPreamble;
    const std::uint64_t length = decodedStream(block, file, offset)->skip(limit);
    if (length == limit) file.source().reject("holds far more data than its header describes");
    if (length < bytes) file.source().reject("is truncated: it has {} of {} bytes of voxels", length, bytes);
    return length - bytes;
}

BlockPiece locateData(const NrrdHeader& nrrd, const VoxelBlock& block, const InputFile& file,
                      std::uint64_t start, std::uint64_t bytes) {
    FileStream stream(file, start);
    for (std::int64_t lines = skipField(nrrd, "line skip", 0); lines > 0; --lines) {
        if (!stream.readLine(0)) file.source().reject("is truncated: it ends within the lines to skip");
    }
    // Lines are skipped before decompression, and bytes after it.
    BlockPiece piece{file.pin(), stream.position()};
    if (block.encoding == Encoding::Ascii || block.encoding == Encoding::Hex) {
        piece.offset += skipField(nrrd, "byte skip", 0);
    } else {
        const std::int64_t skip = skipField(nrrd, "byte skip", -1);
        piece.skip = skip == -1 ? bytesBeforeLast(block, file, piece.offset, bytes) : skip;
    }
    return piece;
}

std::string modalityOf(const NrrdHeader& nrrd) {
    const std::string modality = text::keyOf(nrrd.annotation("modality"));
    if (modality == "ct") return "CT";
    return modality == "mr" || modality == "mri" || modality == "dwmri" ? "MR" : "";
}

std::vector<std::filesystem::path> dataFilesOf(const Source& source) {
    std::vector<std::filesystem::path> paths;
    try {
        for (const std::string& name : NrrdHeader(InputFile(source)).dataFileNames()) {
            const Source data = source.findSibling(name);
            if (data.kind() != Source::Kind::File) break;
            paths.push_back(data.path());
        }
    } catch (const Error&) {
        // A damaged header is listed all the same; opening it tells the cause.
        return {};
    }
    return paths;
}

std::optional<Contents> identifyNrrd(const Candidate& candidate) {
    const Source& source = candidate.source;
    if (startsLikeNrrd(candidate.head)) return Contents{.format = "nrrd", .companions = dataFilesOf(source)};
    if (!source.hasExtension(".nrrd") && !source.hasExtension(".nhdr")) return std::nullopt;
    return Contents{.format = "nrrd", .byContent = false};
}

OpenedVolume openNrrd(const Candidate& candidate, const std::string& /*key*/) {
    const InputFile file(candidate.source);
    const NrrdHeader nrrd(file);
    VolumeHeader header{.format = "nrrd", .modality = modalityOf(nrrd), .warnings = nrrd.warnings()};
    const NrrdGeometry geometry = nrrdGeometry(nrrd, header);
    VoxelBlock block{.axes = geometry.axes,
                     .type = meaningOf(nrrd, "type", kTypes),
                     .encoding = meaningOf(nrrd, "encoding", kEncodings)};
    if (byteSize(block.type) > 1 && block.encoding != Encoding::Ascii) {
        if (nrrd.field("endian").empty()) {
            header.warnings.emplace_back("the header gives no \"endian\": little is assumed");
        } else {
            block.byteOrder = meaningOf(nrrd, "endian", kByteOrders);
        }
    }

    const std::vector<std::string> names = nrrd.dataFileNames();
    const std::uint64_t bytes = bytesPerPiece(file.source(), block, std::max<std::size_t>(names.size(), 1));
    if (names.empty()) {
        if (file.source().hasExtension(".nhdr"))
            file.source().reject("the NRRD header names no \"data file\"");
        block.pieces.push_back(locateData(nrrd, block, file, nrrd.end(), bytes));
    }
    for (const std::string& name : names) {
        block.pieces.push_back(locateData(nrrd, block, InputFile(file.source().findSibling(name)), 0, bytes));
    }
    return openVoxelBlock(file.pin(), std::move(header), geometry.indexToWorld, std::move(block));
}

}  // namespace

Format nrrdFormat() {
    return {identifyNrrd, openNrrd};
}

}  // namespace voxcast
