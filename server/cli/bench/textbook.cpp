#include "cli/bench/textbook.h"

#include <nlohmann/json.hpp>

#include "api/view_parser.h"
#include "api/volume_service.h"
#include "cli/bench/timing.h"
#include "render/renderer.h"
#include "render/stopwatch.h"

namespace voxcast::bench {

Json timeTextbookPath(const BenchOptions& options, bool onGpu, Json view, const Motion& motion,
                      double seconds) {
    view.update({{"skipEmptySpace", false}, {"adaptive", false}});
    const VolumePtr volume = openLocalVolume(options.path, options.raw);
    Catalog catalog({options.view.rootFor(options.path)}, options.raw, {{volume->id, volume}});
    Renderer renderer({.backend = onGpu ? BackendChoice::Cuda : BackendChoice::Cpu,
                       .device = options.backend.device,
                       .target = onGpu ? TargetChoice::Device : TargetChoice::Auto,
                       .encoder = EncoderChoice::Turbojpeg,
                       .lanes = 1,
                       .memory = options.backend.memory});

    std::vector<double> frameMs;
    std::vector<double> renderMs;
    std::vector<double> encodeMs;
    Time end = Time::max();
    for (std::int64_t step = 0; frameMs.empty() || Clock::now() < end; ++step) {
        const ResolvedViewPtr resolved = resolveWith(
            parseView(patchedView(view, Json::parse(motion(0, step))), volume->id),
            [&](const std::string& id) { return catalog.open(id); },
            [&](const std::string& id) { return catalog.openMesh(id); });
        const Stopwatch stopwatch;
        const Frame frame =
            renderAndWait(renderer, {.view = resolved, .spec = FrameSpec::of(resolved->settings)});
        // The first frame loads the volume.
        if (step == 0) {
            end = after(Clock::now(), seconds);
            continue;
        }
        frameMs.push_back(stopwatch.milliseconds());
        renderMs.push_back(frame.renderMs);
        encodeMs.push_back(frame.encodeMs);
    }
    return {{"frames", frameMs.size()},
            {"frameMs", percentile(frameMs, 0.5)},
            {"renderMs", percentile(renderMs, 0.5)},
            {"encodeMs", percentile(encodeMs, 0.5)}};
}

}  // namespace voxcast::bench
