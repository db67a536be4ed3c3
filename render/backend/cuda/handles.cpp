#include "render/backend/cuda/handles.h"

#include "render/base/device_fault.h"
#include "render/base/error.h"
#include "render/base/log.h"

namespace voxcast {
namespace {

/// Whether an error ruins the CUDA context, so that every later call fails until the process ends.
bool isSticky(cudaError_t status) {
    switch (status) {
        case cudaErrorECCUncorrectable:
        case cudaErrorNvlinkUncorrectable:
        case cudaErrorIllegalAddress:
        case cudaErrorLaunchTimeout:
        case cudaErrorAssert:
        case cudaErrorHardwareStackError:
        case cudaErrorIllegalInstruction:
        case cudaErrorMisalignedAddress:
        case cudaErrorInvalidAddressSpace:
        case cudaErrorInvalidPc:
        case cudaErrorLaunchFailure:
        case cudaErrorMpsClientTerminated:
        case cudaErrorExternalDevice: return true;
        // Other errors can be fatal too, as when a GPU leaves the bus. A dead context fails the next call in
        // the same way.
        default: return status != cudaErrorMemoryAllocation && cudaStreamQuery(cudaStreamPerThread) == status;
    }
}

std::string describeAndClear(cudaError_t status, const char* call) {
    std::string cause =
        fmt::format("{} failed with {} ({})", call, cudaGetErrorName(status), cudaGetErrorString(status));
    if (isSticky(status)) noteDeviceFault(cause);
    // The error is cleared, or the check after the next launch would report it again.
    static_cast<void>(cudaGetLastError());
    return cause;
}

cudaResourceDesc resourceOf(const CudaArray& array) {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array.get();
    return resource;
}

int currentDevice() {
    int device = 0;
    checkCuda(cudaGetDevice(&device), "cudaGetDevice");
    return device;
}

}  // namespace

void checkCuda(cudaError_t status, const char* call) {
    if (status == cudaSuccess) return;
    throw Error(status == cudaErrorMemoryAllocation ? ErrorKind::OutOfMemory : ErrorKind::Device,
                describeAndClear(status, call));
}

void reportCuda(cudaError_t status, const char* call) {
    if (status != cudaSuccess) log::warn("{}", describeAndClear(status, call));
}

void destroyStream(cudaStream_t stream) {
    reportCuda(cudaStreamDestroy(stream), "cudaStreamDestroy");
}

void destroyEvent(cudaEvent_t event) {
    reportCuda(cudaEventDestroy(event), "cudaEventDestroy");
}

void freePinned(void* memory) {
    reportCuda(cudaFreeHost(memory), "cudaFreeHost");
}

void freeArray(cudaArray_t array) {
    reportCuda(cudaFreeArray(array), "cudaFreeArray");
}

void destroyTextureObject(cudaTextureObject_t texture) {
    reportCuda(cudaDestroyTextureObject(texture), "cudaDestroyTextureObject");
}

void destroySurfaceObject(cudaSurfaceObject_t surface) {
    reportCuda(cudaDestroySurfaceObject(surface), "cudaDestroySurfaceObject");
}

CudaStream makeStream(bool urgent) {
    int lowest = 0;
    int highest = 0;
    checkCuda(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "cudaDeviceGetStreamPriorityRange");
    CudaStream stream;
    checkCuda(cudaStreamCreateWithPriority(stream.out(), cudaStreamNonBlocking, urgent ? highest : lowest),
              "cudaStreamCreate");
    return stream;
}

CudaEvent makeEvent() {
    CudaEvent event;
    checkCuda(cudaEventCreateWithFlags(event.out(), cudaEventBlockingSync | cudaEventDisableTiming),
              "cudaEventCreate");
    return event;
}

PinnedMemory makePinned(std::size_t bytes) {
    PinnedMemory memory;
    checkCuda(cudaHostAlloc(memory.out(), bytes, cudaHostAllocMapped), "cudaHostAlloc");
    return memory;
}

CudaTextureObject makeTextureObject(const CudaArray& array, const cudaTextureDesc& description) {
    const cudaResourceDesc resource = resourceOf(array);
    CudaTextureObject texture;
    checkCuda(cudaCreateTextureObject(texture.out(), &resource, &description, nullptr),
              "cudaCreateTextureObject");
    return texture;
}

CudaSurfaceObject makeSurfaceObject(const CudaArray& array) {
    const cudaResourceDesc resource = resourceOf(array);
    CudaSurfaceObject surface;
    checkCuda(cudaCreateSurfaceObject(surface.out(), &resource), "cudaCreateSurfaceObject");
    return surface;
}

bool hasMemoryPool(int device) {
    int hasPool = 0;
    checkCuda(cudaDeviceGetAttribute(&hasPool, cudaDevAttrMemoryPoolsSupported, device),
              "cudaDeviceGetAttribute");
    return hasPool != 0;
}

void synchronize(const CudaStream& stream) {
    const CudaEvent done = makeEvent();
    checkCuda(cudaEventRecord(done.get(), stream.get()), "cudaEventRecord");
    checkCuda(cudaEventSynchronize(done.get()), "cudaEventSynchronize");
}

void awaitBriefly(const CudaStream& stream) {
    checkCuda(cudaStreamSynchronize(stream.get()), "cudaStreamSynchronize");
}

void copyToDevice(void* device, const void* host, std::size_t bytes, const CudaStream& stream) {
    checkCuda(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream.get()), "cudaMemcpyAsync");
}

void copyToHost(void* host, const void* device, std::size_t bytes, const CudaStream& stream) {
    checkCuda(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream.get()), "cudaMemcpyAsync");
    synchronize(stream);
}

DeviceOnDestruction::DeviceOnDestruction() : device_(currentDevice()) {}

DeviceOnDestruction::~DeviceOnDestruction() {
    reportCuda(cudaSetDevice(device_), "cudaSetDevice");
}

DeviceMemory::DeviceMemory(std::size_t bytes) : device_(currentDevice()) {
    checkCuda(cudaMalloc(&address_, bytes), "cudaMalloc");
}

DeviceMemory::DeviceMemory(std::size_t bytes, const CudaStream& stream, const CudaStream& releaseStream)
    : device_(currentDevice()) {
    if (hasMemoryPool(device_)) {
        checkCuda(cudaMallocAsync(&address_, bytes, stream.get()), "cudaMallocAsync");
        releaseStream_ = releaseStream.get();
    } else {
        checkCuda(cudaMalloc(&address_, bytes), "cudaMalloc");
    }
}

DeviceMemory::~DeviceMemory() {
    // Eviction can happen on a thread that has not used the GPU yet.
    reportCuda(cudaSetDevice(device_), "cudaSetDevice");
    reportCuda(releaseStream_ ? cudaFreeAsync(address_, releaseStream_) : cudaFree(address_), "cudaFree");
}

}  // namespace voxcast
