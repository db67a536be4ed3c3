#include "render/volume/volume_reader.h"

namespace voxcast {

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
