#pragma once

#include "kernels/launchers/launch.h"

// How a lane's long kernels are launched and timed. Only .cu files may include this.
namespace voxcast::kernels {

__device__ inline unsigned long long nanoseconds() {
    unsigned long long time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

/// Has the kernel's first thread start the clock.
__device__ inline void noteStart(CastClock* clock) {
    if ((blockIdx.x | blockIdx.y | threadIdx.x | threadIdx.y | threadIdx.z) == 0)
        clock->started = nanoseconds();
}

void launchClockEnd(CastClock* clock, CUstream_st* stream);

/// Launches a kernel with the lowest priority, whatever the stream's. The caller gets any error from
/// cudaGetLastError.
template <typename... Parameters, typename... Arguments>
void launchUnhurried(void (*kernel)(Parameters...), dim3 blocks, dim3 threads, CUstream_st* stream,
                     const Arguments&... arguments) {
    // Each parameter is padded to at most a multiple of 8 bytes.
    static_assert((((sizeof(Parameters) + 7) / 8 * 8) + ...) <= 4096,
                  "older drivers take no more than 4 KiB of parameters");
    // The priority's value stays zero, which is the lowest.
    cudaLaunchAttribute priority{};
    priority.id = cudaLaunchAttributePriority;
    const cudaLaunchConfig_t launch{blocks, threads, 0, stream, &priority, 1};
    static_cast<void>(cudaLaunchKernelEx(&launch, kernel, arguments...));
}

}  // namespace voxcast::kernels
