#include "render/backend/cpu/cpu_rays.h"

#include <oneapi/tbb/blocked_range2d.h>

#include "kernels/sampling/tile_bounds.h"
#include "render/backend/cpu/for_each_cell.h"
#include "render/backend/cpu/tracers.h"

namespace voxcast {

void castRays(const InstructionSet& instructions, const kernels::Job& job, std::uint8_t* output) {
    using Tiles = tbb::blocked_range2d<int>;
    using kernels::kTileSide;
    const glm::ivec2 count = kernels::tilesOf(job.rect);
    const bool bounded = kernels::boundsTiles(job);
    const auto draw = [&](const Tiles& tiles) {
        for (int row = tiles.rows().begin(); row < tiles.rows().end(); ++row) {
            for (int column = tiles.cols().begin(); column < tiles.cols().end(); ++column) {
                const glm::ivec2 corner = glm::ivec2(column, row) * kTileSide;
                const kernels::PixelRect tile{corner.x, corner.y,
                                              std::min(kTileSide, job.rect.width - corner.x),
                                              std::min(kTileSide, job.rect.height - corner.y)};
                const kernels::Span visible =
                    bounded ? kernels::visibleSpanOf(job, {column, row}) : kernels::wholeRay();
                instructions.tracers->drawTile(job, tile, visible, output);
            }
        }
    };
    // Each piece of parallel work is a few ray tiles along a row, since such neighbours most often share
    // cache lines.
    tbb::parallel_for(Tiles(0, count.y, 1, 0, count.x, 16), draw, tbb::simple_partitioner());
}

void fillOcclusionGrid(const InstructionSet& instructions, const kernels::Job& job, float* depths) {
    for (int level = 0; level < kernels::OcclusionGrid::kLevels; ++level) {
        forEachCell(job.occlusion.sizeOf(level), [&](glm::ivec3 cell, std::size_t) {
            instructions.tracers->buildOcclusionCell(job, level, cell, depths);
        });
    }
}

}  // namespace voxcast
