#include "render/backend/make_backend.h"

#include "render/backend/cpu/cpu_backend.h"
#include "render/backend/cuda/cuda_backend.h"
#include "render/base/error.h"
#include "render/base/log.h"

namespace voxcast {
namespace {

/// Returns the name of a given option that only a GPU can honour, or null if there is none.
const char* optionNeedingGpu(const BackendOptions& options) {
    if (options.backend == BackendChoice::Cuda) return "--backend cuda";
    if (options.target != TargetChoice::Auto) return "--target";
    if (options.encoder == EncoderChoice::Nvjpeg) return "--encoder nvjpeg";
    return options.device ? "--device" : nullptr;
}

}  // namespace

std::unique_ptr<Backend> makeBackend(const BackendOptions& options) {
    const char* needsGpu = optionNeedingGpu(options);
    if (options.backend == BackendChoice::Cpu) {
        if (needsGpu) fail(ErrorKind::BadRequest, "{} does not go with --backend cpu", needsGpu);
        return makeCpuBackend();
    }
    try {
        return makeCudaBackend(options);
    } catch (const Error& error) {
        if (needsGpu) throw;
        log::warn("rendering on the CPU: {}. 'voxcast doctor' tells more", error.what());
        return makeCpuBackend();
    }
}

}  // namespace voxcast
