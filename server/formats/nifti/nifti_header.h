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
    /// x, y, z, time and three more; 1 where the file has fewer.
    std::array<std::int64_t, 7> sizes{};
    ScalarType type = ScalarType::UInt8;
    /// 3 for RGB and 4 for RGBA.
    int components = 1;
    /// Whether the intent says that values are ids of regions.
    bool labels = false;
    double slope = 0;
    double intercept = 0;
    /// Empty if the header names none.
    std::string unit;
    glm::dvec3 pixdim{1.0};
    std::optional<glm::dmat4> sform;
    /// Rotation, handedness and offset: the qform of voxels of size 1.
    std::optional<glm::dmat4> unitQform;
    /// SPM's use of Analyze's originator: the voxel at the origin, counted from 1. Zeros if unset.
    std::array<std::int16_t, 3> originVoxel{};
};

enum class NiftiSignature {
    None,
    /// A header's length but no magic: Analyze, or chance.
    LengthOnly,
    Nifti,
};

NiftiSignature niftiSignature(std::string_view head);

NiftiHeader readNiftiHeader(const InputFile& file);

}  // namespace voxcast
