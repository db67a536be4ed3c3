// MetaImage, as .mha or as .mhd with data files: https://docs.itk.org/en/latest/learn/metaio.html

#include "formats/metaimage/metaimage.h"

#include <algorithm>
#include <cmath>

#include "formats/block/voxel_block_reader.h"
#include "formats/io/data_files.h"
#include "formats/io/text.h"
#include "formats/metaimage/metaimage_header.h"
#include "formats/reader/geometry.h"
#include "formats/reader/time_axis.h"

namespace voxcast {
namespace {

ScalarType typeOf(const MetaImageHeader& meta) {
    // MetaIO's long has 32 bits on every machine.
    constexpr std::array<text::Spellings<ScalarType>, 10> kTypes = {{
        {ScalarType::Int8, "metchar"},
        {ScalarType::UInt8, "metuchar"},
        {ScalarType::Int16, "metshort"},
        {ScalarType::UInt16, "metushort"},
        {ScalarType::Int32, "metint metlong"},
        {ScalarType::UInt32, "metuint metulong"},
        {ScalarType::Int64, "metlonglong"},
        {ScalarType::UInt64, "metulonglong"},
        {ScalarType::Float32, "metfloat"},
        {ScalarType::Float64, "metdouble"},
    }};
    const std::string_view name = meta.field({"ElementType"});
    if (name.empty()) meta.source().reject("the MetaImage header lacks \"ElementType\"");
    const auto type = text::meaningOf(name.substr(0, text::lower(name).rfind("_array")), kTypes);
    if (!type)
        meta.source().fail(ErrorKind::Unsupported, "the type {} is not supported", text::excerpt(name));
    return *type;
}

VoxelBlock blockOf(const MetaImageHeader& meta, std::vector<std::string>& warnings) {
    VoxelBlock block{.axes = {{AxisRole::Channel, meta.integer("ElementNumberOfChannels").value_or(1)}},
                     .type = typeOf(meta)};
    for (const int size : meta.sizes())
        block.axes.push_back({block.axes.size() <= 3 ? AxisRole::Space : AxisRole::Time, size});
    if (meta.flag({"CompressedData"}).value_or(false)) {
        block.encoding = Encoding::Gzip;
    } else if (!meta.flag({"BinaryData"}).value_or(true)) {
        block.encoding = Encoding::Ascii;
    }
    const std::optional<bool> bigEndian = meta.flag({"BinaryDataByteOrderMSB", "ElementByteOrderMSB"});
    if (bigEndian.value_or(false)) block.byteOrder = std::endian::big;
    if (byteSize(block.type) == 1 || block.encoding == Encoding::Ascii) return block;
    if (!bigEndian) {
        warnings.emplace_back("the header gives no byte order: little-endian is assumed");
    } else if (meta.flag({"ElementByteOrderMSB"}) == !*bigEndian) {
        warnings.emplace_back("the header gives two byte orders: that of BinaryDataByteOrderMSB is used");
    }
    return block;
}

glm::dmat4 indexToWorldOf(const MetaImageHeader& meta, std::vector<std::string>& warnings) {
    const int dimension = static_cast<int>(meta.sizes().size());
    const int axes = std::min(dimension, 3);
    const std::vector<double> spacing = meta.numbers({"ElementSpacing", "ElementSize"}, axes);
    const std::vector<double> origin = meta.numbers({"Origin", "Offset", "Position"}, axes);
    const std::vector<double> directions = meta.numbers({"TransformMatrix", "Rotation", "Orientation"}, 1);
    if (!directions.empty() && std::ssize(directions) != std::int64_t{dimension} * dimension) {
        meta.source().reject("\"TransformMatrix\" has {} numbers where {} are needed", directions.size(),
                             dimension * dimension);
    }
    // MetaIO names axes by where they come from, so its RAI is our LPS.
    const std::string_view letters = meta.field({"AnatomicalOrientation"});
    if (directions.empty() && !std::string_view("rai").starts_with(text::keyOf(letters))) {
        warnings.push_back(
            fmt::format("there is no TransformMatrix, and AnatomicalOrientation {} is ignored as in ITK: "
                        "check left and right",
                        text::excerpt(letters)));
    }

    glm::dmat4 matrix(1);
    for (int axis = 0; axis < axes; ++axis) {
        // The file lists one axis's direction after another: the columns of ITK's matrix.
        for (int i = 0; i < axes && !directions.empty(); ++i)
            matrix[axis][i] = directions[axis * dimension + i];
        if (!spacing.empty()) matrix[axis] *= usableSpacing(spacing[axis], axis, warnings);
        if (!origin.empty()) matrix[3][axis] = origin[axis];
    }
    matrix = withWorldScaled(matrix, glm::dvec3(millimetresPer(meta.field({"DistanceUnits"})).value_or(1)));
    if (!spansSpace(matrix))
        meta.source().reject("its directions or spacings are zero, parallel or out of range");
    return matrix;
}

VolumeHeader describe(const MetaImageHeader& meta) {
    constexpr std::array<text::Spellings<std::string_view>, 4> kModalities = {
        {{"CT", "metmodct"}, {"MR", "metmodmr"}, {"NM", "metmodnm"}, {"US", "metmodus"}}};
    VolumeHeader header{
        .format = "metaimage",
        .unit = "mm",
        .lps = true,
        .modality = std::string(text::meaningOf(meta.field({"Modality"}), kModalities).value_or("")),
        .warnings = meta.warnings()};
    const std::vector<double> slope = meta.numbers({"ElementToIntensityFunctionSlope"}, 1);
    const std::vector<double> intercept = meta.numbers({"ElementToIntensityFunctionOffset"}, 1);
    if (!slope.empty() && std::isnormal(slope[0])) header.slope = slope[0];
    if (!intercept.empty() && std::isfinite(intercept[0])) header.intercept = intercept[0];
    return header;
}

/// Finds the data in `file`. HeaderSize counts from the start of that file, and -1 puts the data at its end.
BlockPiece locateData(const MetaImageHeader& meta, const VoxelBlock& block, const InputFile& file,
                      std::uint64_t start, std::uint64_t bytes) {
    const std::int64_t headerSize = meta.integer("HeaderSize").value_or(0);
    if (headerSize < -1 || (headerSize > 0 && static_cast<std::uint64_t>(headerSize) < start))
        meta.source().reject("\"HeaderSize\" cannot be {}", headerSize);
    BlockPiece piece{file.pin(), headerSize > 0 ? headerSize : start};
    if (headerSize == -1 && block.encoding == Encoding::Raw) {
        piece.skip = bytesBeforeLast(block, file, start, bytes);
    } else if (headerSize == -1 && block.encoding == Encoding::Gzip) {
        const std::uint64_t packed = meta.integer("CompressedDataSize").value_or(0);
        if (packed > 0 && packed < file.size() - std::min(start, file.size()))
            piece.offset = file.size() - packed;
    }
    return piece;
}

std::optional<Contents> identifyMetaImage(const Candidate& candidate) {
    const Source& source = candidate.source;
    const bool byContent = startsLikeMetaImage(candidate.text());
    if (!byContent && !source.hasExtension(".mha") && !source.hasExtension(".mhd")) return std::nullopt;
    const auto readNames = [](const InputFile& file) { return MetaImageHeader(file).dataFileNames(); };
    return Contents{
        .format = "metaimage", .byContent = byContent, .companions = dataFilesOf(source, readNames)};
}

OpenedVolume openMetaImage(const Candidate& candidate, const std::string& /*key*/) {
    const InputFile file(candidate.source);
    const MetaImageHeader meta(file);
    VolumeHeader header = describe(meta);
    VoxelBlock block = blockOf(meta, header.warnings);
    header.channelLabels = colorsOfBytes(block);
    if (meta.sizes().size() > 2) {
        header.times = time_axis::ofPlusFrames(meta.sizes().back(),
                                               [&](const std::string& name) { return meta.field({name}); });
        if (!header.times.empty()) block.axes.back().role = AxisRole::Time;
    }
    const glm::dmat4 indexToWorld = indexToWorldOf(meta, header.warnings);

    const std::vector<std::string>& names = meta.dataFileNames();
    const std::uint64_t bytes = bytesPerPiece(file.source(), block, std::max<std::size_t>(names.size(), 1));
    if (names.empty()) block.pieces.push_back(locateData(meta, block, file, meta.end(), bytes));
    for (const std::string& name : names)
        block.pieces.push_back(locateData(meta, block, InputFile(file.source().findSibling(name)), 0, bytes));
    return openVoxelBlock(file.pin(), std::move(header), indexToWorld, std::move(block));
}

}  // namespace

Format metaImageFormat() {
    return {identifyMetaImage, openMetaImage};
}

}  // namespace voxcast
