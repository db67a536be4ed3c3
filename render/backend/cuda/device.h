#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace voxcast {

struct CudaDevice {
    int number = 0;
    std::string name;
    int major = 0;
    int minor = 0;
    std::size_t memory = 0;
};

/// Never empty: throws with the reason where there is no driver or no device.
std::vector<CudaDevice> listCudaDevices();

/// Makes the device (by default the first) current, and proves that it runs this build's kernels by
/// sending a buffer through one and back.
CudaDevice openCudaDevice(std::optional<int> number);

/// Each thread must call this before its first use of the device.
void useCudaDevice(int number);

}  // namespace voxcast
