#pragma once

#include <nlohmann/json.hpp>

#include "catalog/catalog.h"
#include "cli/bench/motion.h"
#include "cli/commands.h"
#include "render/renderer.h"

namespace voxcast::bench {

/// Measures what this machine does with the same frames, one at a time and without a server.
class Yardsticks {
public:
    Yardsticks(const BenchOptions& options, bool onGpu, Json view, const Motion& motion);

    /// Times the plain way to make a frame: no skipping, a copy to the host, and libjpeg-turbo.
    Json timeTextbookPath(double seconds);

    /// Reports the texture units' highest rate, and the share of it that this many frames a second take.
    Json measureTextures(double framesPerSecond);

private:
    FrameRequest requestFor(std::int64_t step, bool skipping);

    Json view_;
    const Motion& motion_;
    VolumePtr volume_;
    Catalog catalog_;
    Renderer renderer_;
};

}  // namespace voxcast::bench
