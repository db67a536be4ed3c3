#include "measure/probe.h"

#include <cmath>
#include <cstring>

#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>

#include "render/base/error.h"

namespace voxcast {

std::vector<std::optional<double>> probe(const VolumeReader& reader, const glm::dvec3& world, int time) {
    const VolumeHeader& header = reader.header();
    if (time < 0 || time >= header.timepoints) {
        fail(ErrorKind::BadRequest, "time must be from 0 to {}, not {}", header.timepoints - 1, time);
    }
    std::vector<std::optional<double>> values(header.channels);
    const Level& level = header.levels.front();
    const glm::dvec3 index =
        glm::inverse(glm::dmat3(level.indexToWorld)) * (world - glm::dvec3(level.indexToWorld[3]));
    Index3 voxel{};
    for (int axis = 0; axis < 3; ++axis) {
        const double nearest = std::floor(index[axis] + 0.5);
        if (!(nearest >= 0 && nearest < static_cast<double>(level.size[axis]))) return values;
        voxel[axis] = static_cast<std::int64_t>(nearest);
    }
    reader.readVoxel(voxel, time, [&](int channel, std::span<const std::byte> bytes) {
        const double value = visitScalarType(header.type, [&](auto stored) {
            std::memcpy(&stored, bytes.data(), sizeof(stored));
            return header.slope * static_cast<double>(stored) + header.intercept;
        });
        if (std::isfinite(value)) values.at(channel) = value;
    });
    return values;
}

}  // namespace voxcast
