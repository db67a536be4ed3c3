#pragma once

#include <atomic>

#include "render/backend/backend.h"
#include "render/backend/cuda/handles.h"
#include "render/backend/cuda/nvjpeg_encoder.h"
#include "render/backend/gl/egl.h"

namespace voxcast {

struct CudaLaneOptions {
    int device = 0;
    /// With a display the target is a PBO; without, device memory.
    const EglDisplay* display = nullptr;
    /// Without it the lane does not encode.
    std::shared_ptr<const Nvjpeg> nvjpeg;
    /// Where the lane's buffers are freed, since they outlive it.
    const CudaStream* releaseStream = nullptr;
    /// Shared by the lanes: how many are waiting for the GPU.
    std::atomic<int>* busyLanes = nullptr;
};

std::unique_ptr<Lane> makeCudaLane(const CudaLaneOptions& options);

}  // namespace voxcast
