#include "render/backend/cuda/device.h"

#include <algorithm>
#include <numeric>

#include "kernels/launchers/self_test.h"
#include "render/backend/cuda/handles.h"
#include "render/base/error.h"

namespace voxcast {
namespace {

void requireDriver() {
    int driver = 0;
    checkCuda(cudaDriverGetVersion(&driver), "cudaDriverGetVersion");
    if (driver == 0) fail(ErrorKind::Device, "no NVIDIA driver was found (libcuda.so.1)");
    if (driver / 1000 < CUDART_VERSION / 1000) {
        fail(ErrorKind::Device, "the NVIDIA driver supports CUDA {}.{}, and this build needs CUDA {}",
             driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    }
}

void verifyRoundTrip(const CudaDevice& device) {
    constexpr int kCount = 100003;
    std::vector<std::uint32_t> sent(kCount);
    std::iota(sent.rbegin(), sent.rend(), 7U);
    const std::size_t bytes = sizeof(std::uint32_t) * kCount;
    const CudaStream stream = makeStream();
    const DeviceMemory buffer(bytes);
    copyToDevice(buffer.as<void>(), sent.data(), bytes, stream);
    kernels::launchScramble(buffer.as<std::uint32_t>(), kCount, stream.get());
    const cudaError_t launched = cudaGetLastError();
    if (launched == cudaErrorNoKernelImageForDevice) {
        fail(ErrorKind::Device, "this build has no kernels for the {} (compute capability {}.{})",
             device.name, device.major, device.minor);
    }
    checkCuda(launched, "launching a kernel");

    std::vector<std::uint32_t> received(kCount);
    copyToHost(received.data(), buffer.as<void>(), bytes, stream);
    for (std::uint32_t i = 0; i < received.size(); ++i) {
        if (received[i] != kernels::scramble(sent[i], i)) {
            fail(ErrorKind::Device, "the {} returned a wrong value at index {} of a test buffer", device.name,
                 i);
        }
    }
}

}  // namespace

std::vector<CudaDevice> listCudaDevices() {
    requireDriver();
    int count = 0;
    checkCuda(cudaGetDeviceCount(&count), "cudaGetDeviceCount");
    if (count == 0) fail(ErrorKind::Device, "the NVIDIA driver shows no device");
    std::vector<CudaDevice> devices;
    for (int number = 0; number < count; ++number) {
        cudaDeviceProp properties{};
        checkCuda(cudaGetDeviceProperties(&properties, number), "cudaGetDeviceProperties");
        devices.push_back(
            {number, properties.name, properties.major, properties.minor, properties.totalGlobalMem});
    }
    return devices;
}

CudaDevice openCudaDevice(std::optional<int> number) {
    const std::vector<CudaDevice> devices = listCudaDevices();
    if (static_cast<std::size_t>(number.value_or(0)) >= devices.size()) {
        fail(ErrorKind::Device, "there is no CUDA device {}: the last is {}", *number, devices.size() - 1);
    }
    const CudaDevice& device = devices[number.value_or(0)];
    useCudaDevice(device.number);
    // Yielding suits nvJPEG, which twice waits for some microseconds. Our own longer waits sleep instead; see
    // synchronize().
    checkCuda(cudaSetDeviceFlags(cudaDeviceScheduleYield), "cudaSetDeviceFlags");
    verifyRoundTrip(device);
    return device;
}

void useCudaDevice(int number) {
    checkCuda(cudaSetDevice(number), "cudaSetDevice");
}

}  // namespace voxcast
