#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <glm/mat3x3.hpp>

#include "formats/storage/source.h"
#include "render/volume/volume_reader.h"

namespace voxcast {

inline constexpr std::size_t kMostVtkArrays = 1024;

enum class VtkStorage {
    Ascii,
    /// Bytes, written as fractions of 255.
    AsciiColors,
    Raw,
    /// As .vti has binary data: led by its length, or by the lengths of its compressed blocks.
    Framed,
    FramedBase64,
};

struct VtkArray {
    std::string name;
    std::vector<std::string> componentNames;
    std::int64_t components = 1;
    /// Nothing for bits and strings.
    std::optional<ScalarType> type;
    std::string typeName;
    bool ofCells = false;
    /// Whether the file marks it as the scalars of its points or cells.
    bool active = false;
    VtkStorage storage = VtkStorage::Raw;
    std::uint64_t offset = 0;
};

/// What legacy and XML files say of an image, in one form.
struct VtkImage {
    /// The indices of the first and the last point along x, then y, then z.
    std::array<int, 6> extent{};
    /// Of index 0, which need not be within the extent.
    glm::dvec3 origin{0};
    glm::dvec3 spacing{1};
    glm::dmat3 direction{1};
    std::endian byteOrder = std::endian::big;
    /// How framed data is written.
    std::size_t lengthBytes = 4;
    std::string compressor;
    std::vector<VtkArray> arrays;
    std::vector<std::string> warnings;

    [[nodiscard]] std::int64_t pointsAlong(std::size_t axis) const {
        return std::int64_t{extent.at(2 * axis + 1)} - extent.at(2 * axis) + 1;
    }

    /// An axis with a single point still has one cell.
    [[nodiscard]] Index3 size(bool ofCells) const {
        Index3 counts{};
        for (std::size_t axis = 0; axis < 3; ++axis)
            counts[axis] = pointsAlong(axis) - (ofCells && pointsAlong(axis) > 1 ? 1 : 0);
        return counts;
    }

    /// Sets the extent, origin, spacing or direction from a list of numbers, if `name` is one of those.
    bool setGeometry(const Source& source, std::string_view name, std::string_view numbers);
};

// Arrays that are stored as text must be read through to find the next. Both functions stop, without an
// error, rather than read over `mostText` bytes of them. A dataset that is no image is Unsupported.

VtkImage readLegacyHeader(const InputFile& file, std::uint64_t mostText);
VtkImage readVtiHeader(const InputFile& file, std::uint64_t mostText);

}  // namespace voxcast
