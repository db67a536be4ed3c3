#include "render/volume/volume_reader.h"

#include <algorithm>

namespace voxcast {

void VolumeReader::readBands(const Region& region, std::int64_t depth, const RowSink& sink) const {
    constexpr std::int64_t kBandBytes = 32 << 20;
    const Index3& size = region.box.size;
    const std::int64_t rowBytes = size[0] * static_cast<std::int64_t>(byteSize(header().type));
    if (rowBytes <= kMostPlaneBytes / size[1]) {
        return read(region, [&](const PlaneBatch& batch) {
            sink({batch.firstPlane * size[1], batch.planes * size[1], batch.voxels});
        });
    }
    const std::int64_t bandRows = std::max<std::int64_t>(kBandBytes / rowBytes, 1);
    for (std::int64_t z = 0; z < size[2]; z += depth) {
        for (std::int64_t y = 0; y < size[1]; y += bandRows) {
            const std::int64_t rows = std::min(bandRows, size[1] - y);
            Region band = region;
            band.box.origin[1] += y;
            band.box.origin[2] += z;
            band.box.size = {size[0], rows, std::min(depth, size[2] - z)};
            read(band, [&](const PlaneBatch& batch) {
                for (std::int64_t plane = 0; plane < batch.planes; ++plane) {
                    sink({(z + batch.firstPlane + plane) * size[1] + y, rows,
                          batch.voxels.subspan(plane * rows * rowBytes, rows * rowBytes)});
                }
            });
        }
    }
}

void VolumeReader::scan(const ValueSink& sink) const {
    const VoxelBox whole{.size = header().levels.front().size};
    for (int time = 0; time < header().timepoints; ++time) {
        for (int channel = 0; channel < header().channels; ++channel) {
            read({.time = time, .channel = channel, .box = whole},
                 [&](const PlaneBatch& batch) { sink(channel, batch.voxels); });
        }
    }
}

void VolumeReader::readVoxel(const Index3& voxel, int time, const ValueSink& sink) const {
    for (int channel = 0; channel < header().channels; ++channel) {
        read({.time = time, .channel = channel, .box = {voxel, {1, 1, 1}}},
             [&](const PlaneBatch& batch) { sink(channel, batch.voxels); });
    }
}

}  // namespace voxcast
