// Meshes are listed beside the volumes, but only a view's `meshes` opens them.

#include "formats/mesh/mesh_format.h"

#include "formats/mesh/mesh_reader.h"

namespace voxcast {
namespace {

std::optional<Contents> identifyMesh(const Candidate& candidate) {
    std::string format = meshFormatOf(candidate.source);
    if (format.empty()) return std::nullopt;
    return Contents{.format = std::move(format), .byContent = false, .mesh = true};
}

OpenedVolume refuseAsVolume(const Candidate& candidate, const std::string& /*key*/) {
    candidate.source.fail(ErrorKind::Unsupported, "is a mesh, not a volume: name it in a view's \"meshes\"");
}

}  // namespace

Format meshFormat() {
    return {identifyMesh, refuseAsVolume};
}

}  // namespace voxcast
