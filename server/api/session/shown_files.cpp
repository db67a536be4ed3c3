#include "api/session/shown_files.h"

#include <nlohmann/json.hpp>

namespace voxcast {

Versions versionsIn(const ResolvedView& view) {
    Versions versions{{{view.volume->id}, view.volume->version}};
    for (const Voxels& voxels : view.voxels())
        versions.emplace(Shown{voxels.volume->id}, voxels.volume->version);
    for (const auto& [mesh, request] : view.meshes)
        versions.emplace(Shown{request.mesh, /*isMesh=*/true}, mesh->version);
    return versions;
}

void ShownFiles::follow(const Versions& versions) {
    std::erase_if(followed_, [&](const auto& entry) { return !versions.contains(entry.first); });
    for (const auto& [shown, version] : versions) {
        if (followed_.contains(shown)) continue;
        const auto tell = [this, shown](const std::string& newVersion) {
            const auto found = followed_.find(shown);
            if (found == followed_.end()) return;
            found->second.version = newVersion;
            channel_.send({{"type", "changed"}, {shown.isMesh ? "mesh" : "volume", shown.id}});
            onChange_();
        };
        followed_[shown] = {version,
                            notifier_.subscribe(shown, version, channel_.onThisThread<std::string>(tell))};
    }
}

bool ShownFiles::differFrom(const ResolvedView& view) const {
    return std::ranges::any_of(versionsIn(view), [this](const auto& drawn) {
        const auto found = followed_.find(drawn.first);
        return found != followed_.end() && found->second.version != drawn.second;
    });
}

}  // namespace voxcast
