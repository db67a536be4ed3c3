#include "api/greeting.h"

#include <nlohmann/json.hpp>

#include "api/view_parser.h"
#include "net/server.h"
#include "render/resolved_view.h"

namespace voxcast {

Json greeting(const BackendInfo& info) {
    return {{"type", "hello"},
            {"protocol", kProtocolVersion},
            {"version", VOXCAST_VERSION},
            {"backend", info.backend},
            {"target", info.target},
            {"encoder", info.encoder},
            {"device", info.device},
            {"limits",
             {{"imageSide", kMaxImageSide},
              {"messageBytes", net::kMaxMessageBytes},
              {"jsonDepth", kMaxJsonDepth},
              {"panes", kMaxPanes},
              {"layers", kMaxLayers},
              {"points", kMaxCurvePoints},
              {"meshes", kMaxMeshes},
              {"samplesPerPixel", kMaxSamplesPerPixel},
              {"samplesPerRay", kMaxSamplesPerRay}}}};
}

}  // namespace voxcast
