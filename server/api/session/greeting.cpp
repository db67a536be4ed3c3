#include "api/session/greeting.h"

#include <nlohmann/json.hpp>

#include "api/services/upload_service.h"
#include "api/session/view_allowance.h"
#include "api/view/view_parser.h"
#include "render/renderer.h"

namespace voxcast {
namespace {

net::Limits announced;
std::uint64_t announcedUploadBytes = 0;

}  // namespace

void announceLimits(const net::Limits& limits, std::uint64_t uploadBytes) {
    announced = limits;
    announcedUploadBytes = uploadBytes;
}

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
              {"triangles", kMaxTriangles},
              {"loads", kMaxLoads},
              {"samplesPerPixel", kMaxSamplesPerPixel},
              {"samplesPerRay", kMaxSamplesPerRay},
              {"weightedSamplesPerRay", kMaxWeightedSamplesPerRay},
              {"weightedSamplesPerPath", kMaxWeightedSamplesPerPath},
              {"viewerValues", kMaxViewerValues},
              {"headerBytes", net::kMaxHeaderBytes},
              {"messagesPerSecond", announced.messagesPerSecond},
              {"connections", announced.connections},
              {"requests", announced.requests},
              {"incomingBytes", announced.incomingBytes()},
              {"bufferedBytes", announced.bufferedBytes},
              {"viewBytes", ViewAllowance::mostBytesUnder(announced)},
              {"uploads", UploadService::kMostAtOnce},
              {"uploadBytes", announcedUploadBytes},
              {"timeoutSeconds", announced.timeout.count()}}}};
}

}  // namespace voxcast
