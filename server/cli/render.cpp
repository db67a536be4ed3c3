#include <nlohmann/json.hpp>

#include "api/view_parser.h"
#include "api/volume_service.h"
#include "cli/files.h"
#include "cli/option_values.h"
#include "render/log.h"
#include "render/renderer.h"

namespace voxcast {

void runRender(const RenderOptions& options) {
    const VolumePtr volume = openLocalVolume(options.path, options.raw);
    const View view = parseView(readView(options.view), volume->id);
    Catalog others({options.view.rootFor(options.path)}, options.raw);
    // PATH stands for the view's own volume, whatever id that had on the server it was saved from.
    const ResolvedViewPtr resolved = resolveWith(
        view, [&](const std::string& id) { return id == view.volume ? volume : others.open(id); });

    const log::Deferral deferral;
    BackendOptions backend = options.backend;
    backend.lanes = 1;
    Renderer renderer(backend);
    FrameSpec spec = FrameSpec::of(view.settings);
    spec.format = formatOfFileName(options.output);
    writeFile(options.output, renderAndWait(renderer, {resolved, spec}).image);
    for (const std::string& warning : volume->header().warnings) log::warn("{}: {}", volume->id, warning);
}

}  // namespace voxcast
