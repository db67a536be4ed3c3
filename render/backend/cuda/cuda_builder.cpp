#include "render/backend/cuda/cuda_builder.h"

#include "kernels/launchers/launch.h"

namespace voxcast {
namespace {

cudaTextureDesc linearFilter() {
    cudaTextureDesc description{};
    for (cudaTextureAddressMode& mode : description.addressMode) mode = cudaAddressModeClamp;
    description.filterMode = cudaFilterModeLinear;
    return description;
}

class CudaGradients final : public Gradients {
public:
    CudaGradients(const kernels::TextureRef& texture, float scale, const CudaStream& stream) {
        const cudaChannelFormatDesc halves =
            cudaCreateChannelDesc(16, 16, 16, 16, cudaChannelFormatKindFloat);
        const glm::vec<3, std::size_t> size(kernels::gradientGridSize(texture.size));
        checkCuda(
            cudaMalloc3DArray(array_.out(), &halves, {size.x, size.y, size.z}, cudaArraySurfaceLoadStore),
            "cudaMalloc3DArray");
        object_ = makeTextureObject(array_, linearFilter());

        const CudaSurfaceObject surface = makeSurfaceObject(array_);
        kernels::launchGradients(texture, scale, surface.get(), stream.get());
        checkCuda(cudaGetLastError(), "launching the gradients");
        synchronize(stream);
    }

    [[nodiscard]] unsigned long long object() const override { return object_.get(); }

private:
    CudaArray array_;
    CudaTextureObject object_;
    DeviceOnDestruction device_;
};

/// The depths of an occlusion grid, with a texture object over them.
class CudaOcclusion final : public CudaBuffer {
public:
    CudaOcclusion(const kernels::OcclusionGrid& grid, const CudaStream& stream,
                  const CudaStream& releaseStream)
        : CudaBuffer(grid.count() * sizeof(float) + kAlignment, stream, releaseStream),
          depths_(memory.as<void>()) {
        std::size_t spare = kAlignment;
        std::align(kAlignment, 1, depths_, spare);
        cudaResourceDesc image{.resType = cudaResourceTypePitch2D};
        image.res.pitch2D = {depths_, cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKindFloat),
                             static_cast<std::size_t>(grid.pitch),
                             static_cast<std::size_t>(grid.firstRows[kernels::OcclusionGrid::kLevels]),
                             grid.pitch * sizeof(float)};
        const cudaTextureDesc filter = linearFilter();
        checkCuda(cudaCreateTextureObject(object_.out(), &image, &filter, nullptr),
                  "cudaCreateTextureObject");
    }

    [[nodiscard]] void* data() const override { return depths_; }
    [[nodiscard]] unsigned long long object() const override { return object_.get(); }

private:
    /// A texture over plain memory must start at a multiple of this.
    static constexpr std::size_t kAlignment = 512;

    void* depths_;
    CudaTextureObject object_;
    DeviceOnDestruction device_;
};

class CudaBuilder final : public Builder {
public:
    explicit CudaBuilder(const CudaStream& releaseStream) : releaseStream_(releaseStream) {}

    std::unique_ptr<Buffer> buildDistanceMaps(const Texture& texture,
                                              std::span<const kernels::VisibleValues> visibles) override {
        const glm::ivec3 size = kernels::cellGridSize(texture.ref(false).size);
        const std::size_t cells = kernels::elementCount(size);
        auto maps = allocate(cells * visibles.size());
        const DeviceMemory scratch(cells, stream_, stream_);
        for (std::size_t i = 0; i < visibles.size(); ++i) {
            kernels::launchDistanceMap(texture.cells(), size, visibles[i],
                                       maps->memory.as<std::uint8_t>() + i * cells,
                                       scratch.as<std::uint8_t>(), stream_.get());
        }
        finish("launching a distance map");
        return maps;
    }

    BoundaryMap buildBoundaryMap(const Texture& texture, const kernels::Boundary& boundary) override {
        const std::size_t cells = kernels::elementCount(boundary.cells);
        auto map = allocate(cells);
        const DeviceMemory scratch(cells, stream_, stream_);
        unsigned long long count = 0;
        const DeviceMemory counter(sizeof(count), stream_, stream_);
        kernels::launchBoundaryMap(texture.cells(), boundary, map->memory.as<std::uint8_t>(),
                                   scratch.as<std::uint8_t>(), counter.as<unsigned long long>(),
                                   stream_.get());
        finish("launching a boundary's map");
        copyToHost(&count, counter.as<void>(), sizeof(count), stream_);
        return {std::move(map), count};
    }

    std::unique_ptr<Buffer> buildSurface(const kernels::Boundary& boundary,
                                         std::size_t surfaceCells) override {
        auto stored = allocate(kernels::storedSurfaceBytes(boundary, surfaceCells));
        const DeviceMemory counter(sizeof(std::uint32_t), stream_, stream_);
        kernels::launchSurface(boundary, surfaceCells, stored->data(), counter.as<std::uint32_t>(),
                               stream_.get());
        finish("launching a boundary's surface");
        return stored;
    }

    std::unique_ptr<Buffer> buildOcclusionGrid(const kernels::Job& job) override {
        auto grid = std::make_unique<CudaOcclusion>(job.occlusion, stream_, releaseStream_);
        kernels::launchOcclusionGrid(job, static_cast<float*>(grid->data()), stream_.get());
        finish("launching the grid of shadows");
        return grid;
    }

    [[nodiscard]] bool buildsGradients() const override { return true; }

    std::unique_ptr<Gradients> buildGradients(const Texture& texture, float scale) override {
        return std::make_unique<CudaGradients>(texture.ref(false), scale, stream_);
    }

private:
    [[nodiscard]] std::unique_ptr<CudaBuffer> allocate(std::size_t bytes) const {
        return std::make_unique<CudaBuffer>(bytes, stream_, releaseStream_);
    }

    void finish(const char* launching) const {
        checkCuda(cudaGetLastError(), launching);
        synchronize(stream_);
    }

    const CudaStream& releaseStream_;
    /// Building can take long, so this stream has the same low priority as the rays.
    CudaStream stream_ = makeStream();
};

}  // namespace

std::unique_ptr<Builder> makeCudaBuilder(const CudaStream& releaseStream) {
    return std::make_unique<CudaBuilder>(releaseStream);
}

}  // namespace voxcast
