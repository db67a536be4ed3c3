#include "kernels/launchers/cell_threads.h"
#include "kernels/launchers/timing.h"
#include "kernels/tracers/development.h"

namespace voxcast::kernels {
namespace {

__global__ void developRows(const __grid_constant__ Job job, const __grid_constant__ Development development,
                            PixelRect rows, std::uint8_t* output, CastClock* clock) {
    if (development.isFirst()) noteStart(clock);
    const glm::ivec3 at = threadCell();
    if (at.x < rows.width && at.y < rows.height) development.run(job, {at.x, rows.y + at.y}, output);
}

}  // namespace

void launchDevelopment(const Job& job, const Film& film, void* memory, std::uint8_t* output, CastClock* clock,
                       CUstream_st* stream) {
    for (int stage = 0; stage < Development::stagesFor(film); ++stage) {
        const Development development(job, film, memory, stage);
        const PixelRect rows = development.rows(job);
        launchUnhurried(developRows, blocksForCells({rows.width, rows.height, 1}), kCellThreads, stream, job,
                        development, rows, output, clock);
    }
    launchClockEnd(clock, stream);
}

}  // namespace voxcast::kernels
