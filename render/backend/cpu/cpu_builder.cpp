#include "render/backend/cpu/cpu_builder.h"

#include <algorithm>
#include <atomic>

#include "render/backend/cpu/distance_map.h"
#include "render/backend/cpu/for_each_cell.h"
#include "render/backend/cpu/tracers.h"

namespace voxcast {
namespace {

class CpuBuilder final : public Builder {
public:
    explicit CpuBuilder(const Tracers& tracers) : tracers_(tracers) {}

    std::unique_ptr<Buffer> buildDistanceMaps(const Texture& texture,
                                              std::span<const kernels::VisibleValues> visibles) override {
        const glm::ivec3 size = kernels::cellGridSize(texture.ref(false).size);
        auto maps = std::make_unique<HostBuffer>(kernels::elementCount(size) * visibles.size());
        auto* map = static_cast<std::uint8_t*>(maps->data());
        for (const kernels::VisibleValues& visible : visibles) {
            fillDistanceMap(texture.cells(), size, visible, map);
            map += kernels::elementCount(size);
        }
        return maps;
    }

    BoundaryMap buildBoundaryMap(const Texture& texture, const kernels::Boundary& boundary) override {
        const std::size_t cells = kernels::elementCount(boundary.cells);
        auto map = std::make_unique<HostBuffer>(cells);
        auto* distances = static_cast<std::uint8_t*>(map->data());
        forEachCell(boundary.cells, [&, ranges = texture.cells()](glm::ivec3 cell, std::size_t index) {
            distances[index] = tracers_.markBoundaryCell(boundary, cell, ranges[index]);
        });
        const auto surfaceCells = static_cast<std::size_t>(std::count(distances, distances + cells, 0));
        spreadDistances(boundary.cells, distances);
        return {std::move(map), surfaceCells};
    }

    std::unique_ptr<Buffer> buildSurface(const kernels::Boundary& boundary,
                                         std::size_t surfaceCells) override {
        auto stored = std::make_unique<HostBuffer>(kernels::storedSurfaceBytes(boundary, surfaceCells));
        std::uint32_t* numbers = kernels::surfaceNumbersIn(stored->data(), surfaceCells);
        std::atomic<std::uint32_t> count = 0;
        forEachCell(boundary.cells, [&](glm::ivec3 place, std::size_t index) {
            numbers[index] =
                boundary.distances[index] == 0 ? count++ : kernels::kNoSurface + boundary.distances[index];
            if (numbers[index] >= kernels::kNoSurface) return;
            kernels::SurfaceCell& cell = static_cast<kernels::SurfaceCell*>(stored->data())[numbers[index]];
            cell.place = place;
            tracers_.smoothCell(boundary, cell);
        });
        return stored;
    }

    std::unique_ptr<Buffer> buildOcclusionGrid(const kernels::Job& job) override {
        auto grid = std::make_unique<HostBuffer>(job.occlusion.count() * sizeof(float));
        for (int level = 0; level < kernels::OcclusionGrid::kLevels; ++level) {
            forEachCell(job.occlusion.sizeOf(level), [&](glm::ivec3 cell, std::size_t) {
                tracers_.buildOcclusionCell(job, level, cell, static_cast<float*>(grid->data()));
            });
        }
        return grid;
    }

private:
    const Tracers& tracers_;
};

}  // namespace

std::unique_ptr<Builder> makeCpuBuilder(const InstructionSet& instructions) {
    return std::make_unique<CpuBuilder>(*instructions.tracers);
}

}  // namespace voxcast
