#include "formats/nifti/nifti_header.h"

// Only nifti_clib's structures and pure functions are used, since its readers print, and pad short files with
// zeros.
#include <nifti2_io.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>

#include "formats/io/text.h"
#include "formats/reader/format.h"
#include "formats/reader/geometry.h"

namespace voxcast {
namespace {

constexpr std::endian kOtherEndian =
    std::endian::native == std::endian::little ? std::endian::big : std::endian::little;

/// Returns the byte order in which `head` starts with the length of `Stored`, if it does in either.
template <typename Stored>
std::optional<std::endian> byteOrderAs(std::string_view head) {
    std::uint32_t length = 0;
    if (head.size() < sizeof(length)) return std::nullopt;
    head.copy(reinterpret_cast<char*>(&length), sizeof(length));
    if (length == sizeof(Stored)) return std::endian::native;
    if (__builtin_bswap32(length) == sizeof(Stored)) return kOtherEndian;
    return std::nullopt;
}

template <typename Stored>
bool hasMagic(std::string_view head, char version) {
    constexpr std::size_t kAt = offsetof(Stored, magic);
    return byteOrderAs<Stored>(head) && head.size() >= kAt + 4 && head[kAt] == 'n' &&
           (head[kAt + 1] == '+' || head[kAt + 1] == 'i') && head[kAt + 2] == version &&
           head[kAt + 3] == '\0';
}

template <typename Stored>
Stored load(const Source& source, std::string_view head, void (*swap)(Stored*), NiftiHeader& header) {
    if (head.size() < sizeof(Stored)) source.reject("is truncated: it ends within the header");
    Stored stored{};
    head.copy(reinterpret_cast<char*>(&stored), sizeof(Stored));
    header.headerBytes = sizeof(Stored);
    header.byteOrder = *byteOrderAs<Stored>(head);
    if (header.byteOrder != std::endian::native) swap(&stored);
    return stored;
}

ScalarType scalarTypeOf(const Source& source, int datatype) {
    switch (datatype) {
        case DT_UINT8:
        case DT_RGB24:
        case DT_RGBA32: return ScalarType::UInt8;
        case DT_INT8: return ScalarType::Int8;
        case DT_UINT16: return ScalarType::UInt16;
        case DT_INT16: return ScalarType::Int16;
        case DT_UINT32: return ScalarType::UInt32;
        case DT_INT32: return ScalarType::Int32;
        case DT_UINT64: return ScalarType::UInt64;
        case DT_INT64: return ScalarType::Int64;
        case DT_FLOAT32: return ScalarType::Float32;
        case DT_FLOAT64: return ScalarType::Float64;
        case DT_BINARY:
        case DT_FLOAT128:
        case DT_COMPLEX64:
        case DT_COMPLEX128:
        case DT_COMPLEX256:
            source.fail(ErrorKind::Unsupported, "{} voxels are not supported",
                        nifti_datatype_string(datatype));
        default: source.reject("{} is not a NIfTI data type", datatype);
    }
}

/// Returns the decimal number that a field was rounded from, such as 0.72 for 0.7200000286.
template <typename Field>
double asTyped(Field field) {
    return text::parse<double>(fmt::format("{}", field)).value_or(field);
}

/// Reads the fields that all three kinds of header have.
template <typename Stored>
void readArray(const Source& source, const Stored& stored, NiftiHeader& header) {
    const std::int64_t dimensions = stored.dim[0];
    if (dimensions < 1 || dimensions > 7) source.reject("has {} dimensions, not 1 to 7", dimensions);
    for (int axis = 0; axis < 7; ++axis) {
        // Old writers leave a zero for an unused axis past the third.
        const bool unused = axis >= dimensions || (axis >= 3 && stored.dim[axis + 1] == 0);
        header.sizes[axis] = unused ? 1 : stored.dim[axis + 1];
    }
    header.type = scalarTypeOf(source, stored.datatype);
    if (stored.datatype == DT_RGB24) header.components = 3;
    if (stored.datatype == DT_RGBA32) header.components = 4;
    for (int axis = 0; axis < 3; ++axis) header.pixdim[axis] = stored.pixdim[axis + 1];

    const auto offset = static_cast<double>(stored.vox_offset);
    if (!(offset >= 0 && offset < 0x1p53)) source.reject("its data cannot start at byte {}", offset);
    header.dataOffset = static_cast<std::uint64_t>(offset);
}

template <typename Stored>
void readNifti(const Source& source, const Stored& stored, NiftiHeader& header) {
    constexpr int kCiftiIntents = 3000;
    if (stored.intent_code >= kCiftiIntents && stored.intent_code < kCiftiIntents + 100) {
        source.fail(ErrorKind::Unsupported, "is a CIFTI matrix, not a volume");
    }
    readArray(source, stored, header);
    header.labels = stored.intent_code == NIFTI_INTENT_LABEL || stored.intent_code == NIFTI_INTENT_NEURONAME;
    header.slope = stored.scl_slope;
    header.intercept = stored.scl_inter;
    header.colors =
        stored.intent_code == NIFTI_INTENT_RGB_VECTOR || stored.intent_code == NIFTI_INTENT_RGBA_VECTOR;
    constexpr int kFslDisplacements = 2006;
    header.vectors =
        header.colors || stored.intent_code == kFslDisplacements ||
        (stored.intent_code >= NIFTI_INTENT_GENMATRIX && stored.intent_code <= NIFTI_INTENT_VECTOR);
    header.displayRange = {asTyped(stored.cal_min), asTyped(stored.cal_max)};
    header.timeOffset = std::isfinite(stored.toffset) ? asTyped(stored.toffset) : 0;
    header.timeStep = asTyped(stored.pixdim[4]);
    const int timeUnit = XYZT_TO_TIME(stored.xyzt_units);
    if (timeUnit == NIFTI_UNITS_SEC) header.timeUnit = "s";
    if (timeUnit == NIFTI_UNITS_MSEC) header.timeUnit = "ms";
    if (timeUnit == NIFTI_UNITS_USEC) header.timeUnit = "us";
    const int unit = XYZT_TO_SPACE(stored.xyzt_units);
    if (unit == NIFTI_UNITS_METER) header.unit = "m";
    if (unit == NIFTI_UNITS_MM) header.unit = "mm";
    if (unit == NIFTI_UNITS_MICRON) header.unit = "um";

    if (stored.sform_code > 0) {
        glm::dmat4& sform = header.sform.emplace(1.0);
        for (int i = 0; i < 4; ++i)
            sform[i] = {stored.srow_x[i], stored.srow_y[i], stored.srow_z[i], sform[i].w};
    }
    if (stored.qform_code > 0) {
        const nifti_dmat44 rows =
            nifti_quatern_to_dmat44(stored.quatern_b, stored.quatern_c, stored.quatern_d, stored.qoffset_x,
                                    stored.qoffset_y, stored.qoffset_z, 1, 1, 1, stored.pixdim[0]);
        glm::dmat4& qform = header.unitQform.emplace(1.0);
        for (int i = 0; i < 4; ++i) qform[i] = {rows.m[0][i], rows.m[1][i], rows.m[2][i], rows.m[3][i]};
    }
}

void readAnalyze(const Source& source, const nifti_analyze75& stored, NiftiHeader& header) {
    header.analyze = true;
    readArray(source, stored, header);
    // SPM keeps its scale and its origin in fields that Analyze left spare.
    header.slope = stored.funused1;
    header.intercept = stored.funused2;
    if (!std::isnormal(header.slope) && stored.glmax != stored.glmin) {
        // Without that scale, SPM2 takes the range of the stored values to the calibrated range.
        header.slope =
            (double{stored.cal_max} - stored.cal_min) / (static_cast<double>(stored.glmax) - stored.glmin);
        header.intercept = stored.cal_min - header.slope * stored.glmin;
    }
    std::memcpy(header.originVoxel.data(), stored.originator, sizeof(header.originVoxel));
    if (header.byteOrder != std::endian::native) nifti_swap_2bytes(3, header.originVoxel.data());
}

/// Reads Analyze's unit from the bytes themselves, since nifti_clib's structure calls those four bytes
/// unused.
std::string analyzeUnit(std::string_view head) {
    constexpr std::size_t kVoxUnitsAt = 56;
    std::string_view unit = head.substr(kVoxUnitsAt, 4);
    unit = unit.substr(0, unit.find_first_of(std::string_view("\0.", 2)));
    return millimetresPer(unit) ? standardUnit(unit) : "mm";
}

std::string analyzeValueUnit(std::string_view head) {
    constexpr std::size_t kCalUnitsAt = 60;
    std::string_view unit = head.substr(kCalUnitsAt, 8);
    unit = text::trim(unit.substr(0, unit.find('\0')));
    // Some writers leave the field as they found it in memory.
    return std::ranges::all_of(unit, [](char c) { return c >= ' ' && c <= '~'; }) ? std::string(unit) : "";
}

}  // namespace

NiftiSignature niftiSignature(std::string_view head) {
    if (hasMagic<nifti_1_header>(head, '1') || hasMagic<nifti_2_header>(head, '2'))
        return NiftiSignature::Nifti;
    const bool length = byteOrderAs<nifti_1_header>(head) || byteOrderAs<nifti_2_header>(head);
    return length ? NiftiSignature::LengthOnly : NiftiSignature::None;
}

NiftiHeader readNiftiHeader(const InputFile& file) {
    const Source& source = file.source();
    const std::string head = decodedHead(file, sizeof(nifti_2_header));
    NiftiHeader header;
    if (hasMagic<nifti_2_header>(head, '2')) {
        readNifti(source, load(source, head, nifti_swap_as_nifti2, header), header);
    } else if (hasMagic<nifti_1_header>(head, '1')) {
        readNifti(source, load(source, head, nifti_swap_as_nifti1, header), header);
    } else if (byteOrderAs<nifti_analyze75>(head)) {
        readAnalyze(source, load(source, head, nifti_swap_as_analyze, header), header);
        header.unit = analyzeUnit(head);
        header.valueUnit = analyzeValueUnit(head);
    } else {
        source.reject("does not start with a NIfTI header");
    }
    return header;
}

}  // namespace voxcast
