#pragma once

#include <vector>

#include "kernels/data/job.h"

namespace voxcast {

/// Develops films on all of the CPU's cores. It keeps its working memory from one tile to the next.
class CpuDeveloper {
public:
    void develop(const kernels::Job& job, const kernels::Film& film, std::uint8_t* output);

private:
    std::vector<std::byte> memory_;
};

}  // namespace voxcast
