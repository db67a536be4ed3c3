#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "render/base/owned.h"

// Owners of CUDA's handles. All belong to the thread's current device.
namespace voxcast {

/// Throws an Error, of kind OutOfMemory where that is the cause.
void checkCuda(cudaError_t status, const char* call);
/// For destructors: logs instead.
void reportCuda(cudaError_t status, const char* call);

void destroyStream(cudaStream_t stream);
void destroyEvent(cudaEvent_t event);
void freePinned(void* memory);
void freeArray(cudaArray_t array);
void destroyTextureObject(cudaTextureObject_t texture);
void destroySurfaceObject(cudaSurfaceObject_t surface);

using CudaStream = Owned<cudaStream_t, destroyStream>;
using CudaEvent = Owned<cudaEvent_t, destroyEvent>;
/// Host memory that the GPU can reach.
using PinnedMemory = Owned<void*, freePinned>;
using CudaArray = Owned<cudaArray_t, freeArray>;
using CudaTextureObject = Owned<cudaTextureObject_t, destroyTextureObject>;
using CudaSurfaceObject = Owned<cudaSurfaceObject_t, destroySurfaceObject>;

/// One that never waits for the default stream. The kernels of an urgent one go ahead of all others, block
/// by block.
CudaStream makeStream(bool urgent = false);
/// Waiting for it puts the thread to sleep.
CudaEvent makeEvent();
PinnedMemory makePinned(std::size_t bytes);
CudaTextureObject makeTextureObject(const CudaArray& array, const cudaTextureDesc& description);
CudaSurfaceObject makeSurfaceObject(const CudaArray& array);

/// Some virtual GPUs have none.
bool hasMemoryPool(int device);

/// Sleeps until the stream's work is done.
void synchronize(const CudaStream& stream);
/// For work that is done sooner than a sleeping thread would wake, which takes about 0.1 ms.
void awaitBriefly(const CudaStream& stream);
/// Only enqueues.
void copyToDevice(void* device, const void* host, std::size_t bytes, const CudaStream& stream);
/// Waits for the stream.
void copyToHost(void* host, const void* device, std::size_t bytes, const CudaStream& stream);

class DeviceMemory {
public:
    /// Freeing this kind stalls every lane.
    explicit DeviceMemory(std::size_t bytes);
    /// From the device's pool, usable in the order of `stream`, and freed without a stall on
    /// `releaseStream`. All use must have ended by then.
    DeviceMemory(std::size_t bytes, const CudaStream& stream, const CudaStream& releaseStream);
    DeviceMemory(const DeviceMemory&) = delete;
    DeviceMemory& operator=(const DeviceMemory&) = delete;
    ~DeviceMemory();

    template <typename T>
    [[nodiscard]] T* as() const {
        return static_cast<T*>(address_);
    }

private:
    void* address_ = nullptr;
    int device_ = 0;
    cudaStream_t releaseStream_ = nullptr;
};

}  // namespace voxcast
