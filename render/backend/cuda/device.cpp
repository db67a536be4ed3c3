#include "render/backend/cuda/device.h"

#include <algorithm>
#include <numeric>

#include "kernels/launchers/self_test.h"
#include "render/backend/cuda/driver_advice.h"
#include "render/backend/cuda/handles.h"
#include "render/base/error.h"

namespace voxcast {
namespace {

constexpr CudaVersion kToolkitVersion{CUDART_VERSION};

CudaVersion driverVersion() {
    CudaVersion driver;
    checkCuda(cudaDriverGetVersion(&driver.code), "cudaDriverGetVersion");
    return driver;
}

void requireDriver() {
    const CudaVersion driver = driverVersion();
    if (driver.code == 0) fail(ErrorKind::Device, "no NVIDIA driver was found (libcuda.so.1)");
    if (driver.major() < kToolkitVersion.major()) {
        fail(ErrorKind::Device, "{}", adviceOnOldDriver(driver, kToolkitVersion));
    }
}

/// Does as checkCuda(), but gives the remedy if the driver or the GPU does not fit this build. CUDA loads
/// kernels either at their first launch or with the context, so either step can fail in this way.
void checkFit(cudaError_t status, const char* call, const CudaDevice& device) {
    const int architecture = device.major * 10 + device.minor;
    if (status == cudaErrorNoKernelImageForDevice) {
        fail(ErrorKind::Device, "{}", adviceOnMissingKernels(device.name, architecture));
    }
    if (status == cudaErrorUnsupportedPtxVersion) {
        fail(ErrorKind::Device, "{}",
             adviceOnNewerPtx(device.name, architecture, driverVersion(), kToolkitVersion));
    }
    checkCuda(status, call);
}

int countDevices() {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorCompatNotSupportedOnDevice) {
        fail(ErrorKind::Device, "NVIDIA's forward-compatibility driver does not support this GPU: install {}",
             oldestDriverFor(kToolkitVersion));
    }
    checkCuda(status, "cudaGetDeviceCount");
    return count;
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
    checkFit(cudaGetLastError(), "launching a kernel", device);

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
    const int count = countDevices();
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
    checkFit(cudaSetDevice(device.number), "cudaSetDevice", device);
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
