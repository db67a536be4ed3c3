#pragma once

#include <atomic>

#include "render/backend/backend.h"
#include "render/backend/cuda/handles.h"
#include "render/backend/cuda/nvjpeg_encoder.h"
#include "render/backend/gl/egl.h"

namespace voxcast {

/// What the CUDA back end shares with each of its lanes.
struct CudaLaneOptions {
    int device = 0;
    /// With a display, the lane draws into an OpenGL pixel buffer. If this is null, it draws into device
    /// memory.
    const EglDisplay* display = nullptr;
    /// If this is null, the lane does not encode JPEGs.
    std::shared_ptr<const Nvjpeg> nvjpeg;
    /// The stream on which the lane's buffers are freed, since they can outlive the lane.
    const CudaStream* releaseStream = nullptr;
    /// The number of lanes that are waiting for the GPU. All lanes share this counter.
    std::atomic<int>* busyLanes = nullptr;
};

std::unique_ptr<Lane> makeCudaLane(const CudaLaneOptions& options);

}  // namespace voxcast
