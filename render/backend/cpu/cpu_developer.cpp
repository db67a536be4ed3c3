#include "render/backend/cpu/cpu_developer.h"

#include <algorithm>

#include "kernels/tracers/development.h"
#include "render/backend/cpu/for_each_cell.h"

namespace voxcast {

void CpuDeveloper::develop(const kernels::Job& job, const kernels::Film& film, std::uint8_t* output) {
    memory_.resize(std::max(memory_.size(), kernels::Development::bytesFor(job, film)));
    for (int stage = 0; stage < kernels::Development::stagesFor(film); ++stage) {
        const kernels::Development development(job, film, memory_.data(), stage);
        const kernels::PixelRect rows = development.rows(job);
        forEachCell({rows.width, rows.height, 1}, [&](glm::ivec3 at, std::size_t /*index*/) {
            development.run(job, {at.x, rows.y + at.y}, output);
        });
    }
}

}  // namespace voxcast
