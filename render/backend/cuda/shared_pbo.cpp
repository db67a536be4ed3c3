#include "render/backend/cuda/shared_pbo.h"

#include <epoxy/gl.h>

#include <cuda_gl_interop.h>

namespace voxcast {

void unregisterGraphicsResource(cudaGraphicsResource_t resource) {
    reportCuda(cudaGraphicsUnregisterResource(resource), "cudaGraphicsUnregisterResource");
}

SharedPbo::SharedPbo(std::size_t bytes, const CudaStream& stream)
    : buffer_(makePixelBuffer(bytes)), stream_(stream.get()) {
    checkCuda(cudaGraphicsGLRegisterBuffer(resource_.out(), buffer_.get(), cudaGraphicsRegisterFlagsNone),
              "cudaGraphicsGLRegisterBuffer");
}

SharedPbo::~SharedPbo() {
    cudaGraphicsResource_t resource = resource_.get();
    if (mapped_) reportCuda(cudaGraphicsUnmapResources(1, &resource, stream_), "cudaGraphicsUnmapResources");
}

std::uint8_t* SharedPbo::forCuda() {
    cudaGraphicsResource_t resource = resource_.get();
    if (!mapped_) {
        checkCuda(cudaGraphicsMapResources(1, &resource, stream_), "cudaGraphicsMapResources");
        mapped_ = true;
    }
    if (!address_) {
        std::size_t bytes = 0;
        checkCuda(cudaGraphicsResourceGetMappedPointer(&address_, &bytes, resource),
                  "cudaGraphicsResourceGetMappedPointer");
    }
    return static_cast<std::uint8_t*>(address_);
}

const GlBuffer& SharedPbo::forOpenGl() {
    if (mapped_) {
        cudaGraphicsResource_t resource = resource_.get();
        checkCuda(cudaGraphicsUnmapResources(1, &resource, stream_), "cudaGraphicsUnmapResources");
        mapped_ = false;
        address_ = nullptr;
    }
    return buffer_;
}

}  // namespace voxcast
