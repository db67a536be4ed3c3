#include "render/cpu/cpu_texture.h"

#include <cstring>
#include <mutex>
#include <vector>

#include <glm/common.hpp>

#include "kernels/software_sampler.h"
#include "render/cpu/for_each_cell.h"

namespace voxcast {
namespace {

class CpuTexture final : public Texture {
public:
    CpuTexture(std::unique_ptr<std::byte[]> texels, glm::ivec3 size, kernels::TexelType type)
        : texels_(std::move(texels)), ref_{.texels = texels_.get(), .size = size, .type = type} {
        const glm::ivec3 grid = kernels::cellGridSize(size);
        cells_.resize(kernels::elementCount(grid));
        kernels::visitTexels(ref_, [&](const auto* values) {
            const auto texelAt = [&](glm::ivec3 at) -> float {
                return values[kernels::linearIndex(glm::min(at, size - 1), size)];
            };
            forEachCell(grid, [&](glm::ivec3 cell, std::size_t index) {
                cells_[index] = kernels::cellRange(cell, texelAt);
            });
        });
        for (const kernels::ValueRange cell : cells_) range_.include(cell);
    }

    [[nodiscard]] kernels::TextureRef ref(bool linear) const override {
        kernels::TextureRef filtered = ref_;
        filtered.linear = linear;
        return filtered;
    }

    [[nodiscard]] const kernels::ValueRange* cells() const override { return cells_.data(); }
    [[nodiscard]] kernels::ValueRange range() const override { return range_; }

    [[nodiscard]] Histogram histogram(kernels::ValueRange range) const override {
        constexpr std::size_t kTexelsPerTask = 1 << 18;
        Histogram total{};
        std::mutex totalMutex;
        const tbb::blocked_range<std::size_t> all(0, kernels::elementCount(ref_.size), kTexelsPerTask);
        tbb::parallel_for(all, [&](const tbb::blocked_range<std::size_t>& part) {
            Histogram counts{};
            kernels::visitTexels(ref_, [&](const auto* values) {
                for (std::size_t i = part.begin(); i < part.end(); ++i) {
                    const int bin = kernels::histogramBin(values[i], range);
                    if (bin >= 0) ++counts[bin];
                }
            });
            const std::lock_guard lock(totalMutex);
            for (std::size_t bin = 0; bin < total.size(); ++bin) total[bin] += counts[bin];
        });
        return total;
    }

private:
    std::unique_ptr<std::byte[]> texels_;
    kernels::TextureRef ref_;
    std::vector<kernels::ValueRange> cells_;
    kernels::ValueRange range_;
};

class CpuTextureBuilder final : public TextureBuilder {
public:
    CpuTextureBuilder(glm::ivec3 size, kernels::TexelType type)
        : size_(size),
          type_(type),
          planeBytes_(kernels::texelBytes(type) * size.x * size.y),
          texels_(std::make_unique_for_overwrite<std::byte[]>(planeBytes_ * size.z)) {}

    void write(int firstPlane, int planes, const void* texels) override {
        std::memcpy(texels_.get() + planeBytes_ * firstPlane, texels, planeBytes_ * planes);
    }

    std::unique_ptr<Texture> finish() override {
        return std::make_unique<CpuTexture>(std::move(texels_), size_, type_);
    }

private:
    glm::ivec3 size_;
    kernels::TexelType type_;
    std::size_t planeBytes_;
    std::unique_ptr<std::byte[]> texels_;
};

}  // namespace

std::unique_ptr<TextureBuilder> startCpuTexture(glm::ivec3 size, kernels::TexelType type) {
    return std::make_unique<CpuTextureBuilder>(size, type);
}

}  // namespace voxcast
