#include "render/backend/cpu/distance_map.h"

#include <algorithm>
#include <memory>

#include "render/backend/cpu/for_each_cell.h"

namespace voxcast {
namespace {

/// Lowers each distance in `nearest` to the distance by way of the matching cell of `others`, which lies
/// `offset` cells away.
void takeNearer(std::uint8_t* __restrict nearest, const std::uint8_t* __restrict others, int count,
                int offset) {
    const auto least = static_cast<std::uint8_t>(offset);
    for (int i = 0; i < count; ++i) nearest[i] = std::min(nearest[i], std::max(others[i], least));
}

/// Computes the same as kernels::distanceAlongAxis(), but a row at a time, which suits vector instructions.
void spreadAlong(int axis, const std::uint8_t* from, glm::ivec3 size, std::uint8_t* to) {
    const std::ptrdiff_t stride = axis == 1 ? size.x : std::ptrdiff_t{size.x} * size.y;
    forEachCell({1, size.y, size.z}, [&](glm::ivec3 first, std::size_t index) {
        const std::uint8_t* row = from + index * size.x;
        std::uint8_t* nearest = to + index * size.x;
        std::copy_n(row, size.x, nearest);
        for (int offset = 1; offset < kernels::kMaxCellDistance && offset < size[axis]; ++offset) {
            if (axis == 0) {
                takeNearer(nearest + offset, row, size.x - offset, offset);
                takeNearer(nearest, row + offset, size.x - offset, offset);
                continue;
            }
            if (offset <= first[axis]) takeNearer(nearest, row - offset * stride, size.x, offset);
            if (first[axis] + offset < size[axis]) takeNearer(nearest, row + offset * stride, size.x, offset);
        }
    });
}

}  // namespace

void spreadDistances(glm::ivec3 size, std::uint8_t* distances) {
    const std::size_t cells = kernels::elementCount(size);
    const auto scratch = std::make_unique_for_overwrite<std::uint8_t[]>(cells);
    spreadAlong(0, distances, size, scratch.get());
    spreadAlong(1, scratch.get(), size, distances);
    spreadAlong(2, distances, size, scratch.get());
    std::copy_n(scratch.get(), cells, distances);
}

void fillDistanceMap(const kernels::ValueRange* cells, glm::ivec3 size, const kernels::VisibleValues& visible,
                     std::uint8_t* distances) {
    forEachCell(size, [&](glm::ivec3, std::size_t index) {
        distances[index] = kernels::initialDistance(cells[index], visible);
    });
    spreadDistances(size, distances);
}

}  // namespace voxcast
