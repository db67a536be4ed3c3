#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "render/base/owned.h"

// Owners of CUDA's handles. All belong to the thread's current device.
namespace voxcast {

/// Throws an Error if a call failed. Its kind is OutOfMemory if an allocation failed, and otherwise Device.
void checkCuda(cudaError_t status, const char* call);
/// Logs a failed call instead of throwing, as destructors need.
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

/// Makes a stream that never waits for the default stream. The GPU starts the thread blocks of an urgent
/// stream ahead of those of other streams.
CudaStream makeStream(bool urgent = false);
/// Makes an event that puts a waiting thread to sleep, rather than have it spin.
CudaEvent makeEvent();
PinnedMemory makePinned(std::size_t bytes);
CudaTextureObject makeTextureObject(const CudaArray& array, const cudaTextureDesc& description);
CudaSurfaceObject makeSurfaceObject(const CudaArray& array);

/// Whether the device supports stream-ordered memory pools. Some virtual GPUs do not.
bool hasMemoryPool(int device);

/// Sleeps until the stream's work is done.
void synchronize(const CudaStream& stream);
/// Waits for the stream without sleeping. Use it for work that ends sooner than a sleeping thread would wake,
/// which takes about 0.1 ms.
void awaitBriefly(const CudaStream& stream);
/// Enqueues the copy, and does not wait for it.
void copyToDevice(void* device, const void* host, std::size_t bytes, const CudaStream& stream);
/// Enqueues the copy, and waits until the stream's work is done.
void copyToHost(void* host, const void* device, std::size_t bytes, const CudaStream& stream);

/// Makes the device that was current when it was made current again when it is destroyed. As the last member
/// of a class, it lets the others be freed on a thread that has not used the GPU yet, as in an eviction.
class DeviceOnDestruction {
public:
    DeviceOnDestruction();
    DeviceOnDestruction(const DeviceOnDestruction&) = delete;
    DeviceOnDestruction& operator=(const DeviceOnDestruction&) = delete;
    ~DeviceOnDestruction();

private:
    int device_;
};

/// Owns a block of the GPU's memory.
class DeviceMemory {
public:
    /// Allocates with cudaMalloc. Freeing such memory stalls every lane.
    explicit DeviceMemory(std::size_t bytes);
    /// Allocates from the device's pool, in the order of `stream`. The memory is freed on `releaseStream`
    /// without a stall, and all use of it must have ended by then.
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
