#include "render/cpu/cpu_backend.h"

#include <unistd.h>

#include <cstring>
#include <vector>

#include <fmt/core.h>
#include <oneapi/tbb/blocked_range2d.h>
#include <oneapi/tbb/info.h>

#include "kernels/ray_caster.h"
#include "kernels/software_sampler.h"
#include "render/cpu/cpu_texture.h"
#include "render/cpu/for_each_cell.h"
#include "render/error.h"
#include "render/stopwatch.h"

namespace voxcast {
namespace {

class HostBuffer final : public Buffer {
public:
    explicit HostBuffer(std::vector<std::uint8_t> bytes) : bytes_(std::move(bytes)) {}
    [[nodiscard]] const void* data() const override { return bytes_.data(); }

private:
    std::vector<std::uint8_t> bytes_;
};

template <bool Lit, bool ManyLayers>
void castRays(const kernels::Job& job, std::uint8_t* output) {
    constexpr int kTileSide = 16;
    const tbb::blocked_range2d<int> all(0, job.rect.height, kTileSide, 0, job.rect.width, kTileSide);
    const auto drawTile = [&](const tbb::blocked_range2d<int>& tile) {
        for (int y = tile.rows().begin(); y < tile.rows().end(); ++y) {
            for (int x = tile.cols().begin(); x < tile.cols().end(); ++x) {
                kernels::renderPixel<kernels::SoftwareSampler, Lit, ManyLayers>(job, {x, y}, output);
            }
        }
    };
    tbb::parallel_for(all, drawTile, tbb::simple_partitioner());
}

class CpuLane final : public Lane {
public:
    std::unique_ptr<Buffer> upload(std::span<const std::byte> bytes) override {
        std::vector<std::uint8_t> copy(bytes.size());
        std::memcpy(copy.data(), bytes.data(), bytes.size());
        return std::make_unique<HostBuffer>(std::move(copy));
    }

    std::unique_ptr<Buffer> buildDistanceMap(const Texture& texture,
                                             const kernels::VisibleValues& visible) override {
        const glm::ivec3 size = kernels::cellGridSize(texture.ref(false).size);
        const kernels::ValueRange* cells = texture.cells();
        std::vector<std::uint8_t> distances(kernels::elementCount(size));
        std::vector<std::uint8_t> spread(distances.size());
        forEachCell(size, [&](glm::ivec3, std::size_t index) {
            distances[index] = kernels::initialDistance(cells[index], visible);
        });
        for (int axis = 0; axis < 3; ++axis) {
            forEachCell(size, [&](glm::ivec3 cell, std::size_t index) {
                spread[index] = kernels::distanceAlongAxis(distances.data(), size, cell, axis);
            });
            distances.swap(spread);
        }
        return std::make_unique<HostBuffer>(std::move(distances));
    }

    void cast(const kernels::Job& job) override {
        const Stopwatch stopwatch;
        kernels::dispatchVariant(
            job, [&]<bool Lit, bool ManyLayers>() { castRays<Lit, ManyLayers>(job, target_.get()); });
        castMilliseconds_ = stopwatch.milliseconds();
    }

    void readPixels(std::span<std::uint8_t> pixels) override {
        std::memcpy(pixels.data(), target_.get(), pixels.size());
    }

    EncodedImage encodeJpeg(int /*width*/, int /*height*/, int /*quality*/) override {
        fail(ErrorKind::Internal, "a CPU lane has no encoder");
    }

    [[nodiscard]] bool encodesJpeg() const override { return false; }
    [[nodiscard]] double castMilliseconds() const override { return castMilliseconds_; }

private:
    std::unique_ptr<std::uint8_t[]> target_ = std::make_unique_for_overwrite<std::uint8_t[]>(kTargetBytes);
    double castMilliseconds_ = 0;
};

class CpuBackend final : public Backend {
public:
    CpuBackend() {
        const int threads = tbb::info::default_concurrency();
        info_ = {.backend = "cpu",
                 .target = "host",
                 .encoder = "turbojpeg",
                 .device = fmt::format("CPU, {} threads", threads)};
        const auto physicalMemory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
        // One job already uses every core. The second lane keeps short frames from waiting for long ones.
        limits_ = {
            .lanes = 2, .textureSide = 16384, .memory = physicalMemory / 2, .stepsPerJob = 3e7 * threads};
    }

    [[nodiscard]] const BackendInfo& info() const override { return info_; }
    [[nodiscard]] const BackendLimits& limits() const override { return limits_; }

    std::unique_ptr<TextureBuilder> startTexture(glm::ivec3 size, kernels::TexelType type) override {
        return startCpuTexture(size, type);
    }

    std::unique_ptr<Lane> makeLane() override { return std::make_unique<CpuLane>(); }

private:
    BackendInfo info_;
    BackendLimits limits_;
};

}  // namespace

std::unique_ptr<Backend> makeCpuBackend() {
    return std::make_unique<CpuBackend>();
}

}  // namespace voxcast
