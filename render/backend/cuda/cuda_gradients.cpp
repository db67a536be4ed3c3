#include "render/backend/cuda/cuda_gradients.h"

#include "kernels/launchers/launch.h"

namespace voxcast {
namespace {

class CudaGradients final : public Gradients {
public:
    CudaGradients(const kernels::TextureRef& texture, const CudaStream& stream) {
        checkCuda(cudaGetDevice(&device_), "cudaGetDevice");
        const cudaChannelFormatDesc halves =
            cudaCreateChannelDesc(16, 16, 16, 16, cudaChannelFormatKindFloat);
        const glm::vec<3, std::size_t> size(kernels::gradientGridSize(texture.size));
        checkCuda(
            cudaMalloc3DArray(array_.out(), &halves, {size.x, size.y, size.z}, cudaArraySurfaceLoadStore),
            "cudaMalloc3DArray");
        cudaTextureDesc description{};
        for (cudaTextureAddressMode& mode : description.addressMode) mode = cudaAddressModeClamp;
        description.filterMode = cudaFilterModeLinear;
        object_ = makeTextureObject(array_, description);

        const CudaSurfaceObject surface = makeSurfaceObject(array_);
        kernels::launchGradients(texture, surface.get(), stream.get());
        checkCuda(cudaGetLastError(), "launching the gradients");
        synchronize(stream);
    }

    // Eviction can happen on a thread that has not used the GPU yet.
    ~CudaGradients() override { reportCuda(cudaSetDevice(device_), "cudaSetDevice"); }

    [[nodiscard]] unsigned long long object() const override { return object_.get(); }

private:
    int device_ = 0;
    CudaArray array_;
    CudaTextureObject object_;
};

}  // namespace

std::unique_ptr<Gradients> buildCudaGradients(const kernels::TextureRef& texture, const CudaStream& stream) {
    return std::make_unique<CudaGradients>(texture, stream);
}

}  // namespace voxcast
