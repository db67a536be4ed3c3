// Takes the place of this folder's other sources where there is no CUDA Toolkit.
#include "render/backend/cuda/cuda_backend.h"
#include "render/backend/cuda/cuda_checks.h"
#include "render/base/error.h"

namespace voxcast {
namespace {

[[noreturn]] void failWithoutCuda() {
    fail(ErrorKind::Device, "this build was made without the CUDA Toolkit");
}

}  // namespace

std::unique_ptr<Backend> makeCudaBackend(const BackendOptions& /*options*/) {
    failWithoutCuda();
}

std::vector<Check> cudaChecksFor(const BackendOptions& /*options*/) {
    return {
        {"device", []() -> Finding { failWithoutCuda(); },
         "Install the CUDA Toolkit (12 or 13), put nvcc on PATH and run scripts/build again. If the toolkit "
         "is there, scripts/build says why it was not used."}};
}

}  // namespace voxcast
