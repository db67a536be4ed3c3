// NRRD, with attached or detached data: https://teem.sourceforge.net/nrrd/format.html

#include "formats/nrrd/nrrd.h"

#include <algorithm>
#include <array>

#include "formats/block/voxel_block_reader.h"
#include "formats/io/data_files.h"
#include "formats/io/text.h"
#include "formats/nrrd/nrrd_geometry.h"
#include "formats/nrrd/nrrd_header.h"
#include "formats/nrrd/nrrd_segments.h"
#include "formats/nrrd/nrrd_values.h"

namespace voxcast {
namespace {

using text::Spellings;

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
    if (const auto meaning = text::meaningOf(value, choices)) return *meaning;
    nrrd.source().fail(ErrorKind::Unsupported, "the NRRD {} {} is not supported", name, text::excerpt(value));
}

std::int64_t skipField(const NrrdHeader& nrrd, std::string_view name, std::int64_t least) {
    const std::int64_t value = nrrd.field(name).empty() ? 0 : nrrd.integer(name, nrrd.field(name));
    if (value < least) nrrd.source().reject("\"{}\" cannot be {}", name, value);
    return value;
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

/// Returns DICOM's code for the modality. Teem and Slicer, DWIConvert and ITK each store it under a key of
/// their own.
std::string modalityOf(const NrrdHeader& nrrd) {
    constexpr std::array<Spellings<std::string_view>, 5> kModalities = {
        {{"CT", "ct"}, {"MR", "mr mri dwmri"}, {"PT", "pt pet"}, {"NM", "nm spect"}, {"US", "us"}}};
    for (const std::string_view key : {"modality", "DICOM_0008_0060_Modality", "0008|0060"}) {
        if (const auto code = text::meaningOf(nrrd.annotation(key), kModalities)) return std::string(*code);
    }
    return "";
}

/// Returns whether the candidate's head holds a whole header that names no data file, as most do. Such a file
/// can be listed without being read again.
bool isPlainlyAttached(const Candidate& candidate) {
    const std::size_t end = candidate.head.find("\n\n", candidate.head.find(':'));
    return end != std::string::npos && !candidate.source.hasExtension(".nhdr") &&
           text::keyOf(candidate.head.substr(0, end)).find("datafile") == std::string::npos;
}

std::optional<Contents> identifyNrrd(const Candidate& candidate) {
    const Source& source = candidate.source;
    if (startsLikeNrrd(candidate.text())) {
        if (isPlainlyAttached(candidate)) return Contents{.format = "nrrd"};
        const auto readNames = [](const InputFile& file) { return NrrdHeader(file).dataFileNames(); };
        return Contents{.format = "nrrd", .companions = dataFilesOf(source, readNames)};
    }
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
    readSlicerSegments(nrrd, block, header);
    readNrrdValues(nrrd, block, header);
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
