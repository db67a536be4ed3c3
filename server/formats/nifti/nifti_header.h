#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <glm/mat4x4.hpp>

#include "formats/storage/source.h"
#include "render/volume/scalar_type.h"

namespace voxcast {

/// What NIfTI-1, NIfTI-2 and Analyze 7.5 headers say, in one form. Positions are RAS, in `unit`.
struct NiftiHeader {
    bool analyze = false;
    std::endian byteOrder = std::endian::little;
    std::uint64_t headerBytes = 0;
    std::uint64_t dataOffset = 0;
    /// The sizes along x, y, z, time and three more axes. An axis that the file lacks has size 1.
    std::array<std::int64_t, 7> sizes{};
    ScalarType type = ScalarType::UInt8;
    /// A voxel has 3 components for RGB and 4 for RGBA.
    int components = 1;
    /// Whether the intent says that the values are labels.
    bool labels = false;
    /// Whether the intent says that each voxel is a vector or a matrix, and whether that is a colour.
    bool vectors = false;
    bool colors = false;
    double slope = 0;
    double intercept = 0;
    /// Only Analyze can name the unit of its values.
    std::string valueUnit;
    /// The scaled values to show darkest and brightest. They are equal if the header does not say.
    std::array<double, 2> displayRange{};
    /// The time of the first time point and the time between two, in `timeUnit`, which may be empty.
    double timeOffset = 0;
    double timeStep = 0;
    std::string timeUnit;
    /// The unit is empty if the header names none.
    std::string unit;
    glm::dvec3 pixdim{1.0};
    std::optional<glm::dmat4> sform;
    /// The qform for voxels of size 1, which holds only rotation, handedness and offset.
    std::optional<glm::dmat4> unitQform;
    /// The voxel at the origin, counted from 1, as SPM keeps it in Analyze's originator field. It is all
    /// zeros if unset.
    std::array<std::int16_t, 3> originVoxel{};
};

enum class NiftiSignature {
    None,
    /// The file starts with a header's length but has no magic, so it is Analyze or a chance match.
    LengthOnly,
    Nifti,
};

NiftiSignature niftiSignature(std::string_view head);

NiftiHeader readNiftiHeader(const InputFile& file);

}  // namespace voxcast
