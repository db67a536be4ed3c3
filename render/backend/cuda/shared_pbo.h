#pragma once

#include "render/backend/cuda/handles.h"
#include "render/backend/gl/objects.h"

namespace voxcast {

void unregisterGraphicsResource(cudaGraphicsResource_t resource);

/// An OpenGL pixel buffer object that CUDA can write. Mapping and unmapping cost as much as a frame, so leave
/// it mapped until OpenGL has work for it. Its OpenGL context must be current, and `stream` must outlive it.
class SharedPbo {
public:
    SharedPbo(std::size_t bytes, const CudaStream& stream);
    SharedPbo(const SharedPbo&) = delete;
    SharedPbo& operator=(const SharedPbo&) = delete;
    ~SharedPbo();

    /// Maps the buffer for CUDA, unless it is mapped. The address is valid until forOpenGl().
    std::uint8_t* forCuda();

    /// Hands the buffer back to OpenGL, after the work that is on the stream.
    const GlBuffer& forOpenGl();

private:
    GlBuffer buffer_;
    Owned<cudaGraphicsResource_t, unregisterGraphicsResource> resource_;
    cudaStream_t stream_;
    bool mapped_ = false;
    void* address_ = nullptr;
};

}  // namespace voxcast
