#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

// What to tell someone whose driver or GPU does not fit this build: the cause, and then the remedy.
namespace voxcast {

/// A version as CUDA reports it, in which 12.4 is 12040.
struct CudaVersion {
    int code = 0;

    int major() const { return code / 1000; }
    std::string text() const { return fmt::format("{}.{}", major(), code % 1000 / 10); }
};

/// Names the oldest driver that runs machine code from any toolkit of this major version.
inline std::string oldestDriverFor(CudaVersion toolkit) {
    if (toolkit.major() == 12) return "NVIDIA driver 525 or later";
    if (toolkit.major() == 13) return "NVIDIA driver 580 or later";
    return fmt::format("an NVIDIA driver for CUDA {}", toolkit.major());
}

inline std::string adviceOnOldDriver(CudaVersion driver, CudaVersion toolkit) {
    return fmt::format("the NVIDIA driver supports CUDA {}, and this build needs CUDA {}: install {}{}",
                       driver.text(), toolkit.major(), oldestDriverFor(toolkit),
                       driver.major() >= 12 ? fmt::format(", or build with CUDA {}", driver.major()) : "");
}

/// An architecture is a compute capability without its point, as CUDAARCHS takes it.
inline std::string describeGpu(std::string_view name, int architecture) {
    return fmt::format("{} (compute capability {}.{})", name, architecture / 10, architecture % 10);
}

inline std::string adviceOnMissingKernels(std::string_view gpu, int architecture) {
    return fmt::format("this build has no kernels for the {}: {}", describeGpu(gpu, architecture),
                       architecture < 75 ? "voxcast needs a GPU of 7.5 or later"
                                         : fmt::format("build with CUDAARCHS={}", architecture));
}

/// A driver runs machine code from a later toolkit of its own major version, but cannot compile its PTX.
inline std::string adviceOnNewerPtx(std::string_view gpu, int architecture, CudaVersion driver,
                                    CudaVersion toolkit) {
    return fmt::format(
        "this build has no machine code for the {0}, and a driver for CUDA {1} cannot compile PTX from CUDA "
        "{2}: "
        "install a driver for CUDA {2}, or build with CUDAARCHS={3}",
        describeGpu(gpu, architecture), driver.text(), toolkit.text(), architecture);
}

}  // namespace voxcast
