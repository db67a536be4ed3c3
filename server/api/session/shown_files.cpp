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
    std::erase_if(subscriptions_, [&](const auto& entry) { return !versions.contains(entry.first); });
    for (const auto& [shown, version] : versions) {
        if (subscriptions_.contains(shown)) continue;
        const auto tell = [this, shown](const std::string& newVersion) {
            if (!subscriptions_.contains(shown)) return;
            channel_.send({{"type", "changed"}, {shown.isMesh ? "mesh" : "volume", shown.id}});
            onChange_(shown, newVersion);
        };
        subscriptions_[shown] = notifier_.subscribe(shown, version, channel_.onThisThread<std::string>(tell));
    }
}

}  // namespace voxcast
