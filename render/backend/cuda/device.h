#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

// Finding a GPU and making it a thread's current device.
namespace voxcast {

struct CudaDevice {
    int number = 0;
    std::string name;
    int major = 0;
    int minor = 0;
    std::size_t memory = 0;
};

/// Lists at least one GPU. Throws with the reason if there is no driver or no device.
std::vector<CudaDevice> listCudaDevices();

/// Makes the device (by default the first) current, and proves that it runs this build's kernels by passing a
/// buffer through a test kernel.
CudaDevice openCudaDevice(std::optional<int> number);

/// Each thread must call this before its first use of the device.
void useCudaDevice(int number);

}  // namespace voxcast
