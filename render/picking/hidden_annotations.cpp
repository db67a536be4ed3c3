#include "render/picking/hidden_annotations.h"

#include <algorithm>

#include <glm/geometric.hpp>

#include "render/base/stopwatch.h"
#include "render/figure/projection.h"

namespace voxcast {

bool HiddenAnnotations::takeTurn(const Scene& scene, Lane& lane, const JobServices& services,
                                 const std::shared_ptr<Account>& hurried) {
    constexpr double kTurnMs = 2;
    const ResolvedView& view = *scene.view;
    if (!view.settings.overlays.annotations || isFlat(view.settings.mode) ||
        hidden_.size() == view.annotations.size())
        return false;

    // A point that was picked on a surface lies a little under it, as seen from elsewhere.
    const double slack = std::max(view.diameter / 50, 2 * view.voxelSide);
    const Projection projection(view);
    const glm::ivec2 lastPixel(view.settings.size[0] - 1, view.settings.size[1] - 1);
    if (!sounder_) sounder_.emplace(scene, lane, services, hurried);
    const Stopwatch turn;
    do {
        const auto& points = view.annotations[hidden_.size()].points;
        for (; point_ < points.size(); ++point_) {
            const auto pixel = projection.pixelOf(points[point_]);
            if (!pixel) break;
            if (!sounder_->sound(glm::clamp(glm::ivec2(*pixel), glm::ivec2(0), lastPixel), lane)) return true;
            const auto& hit = sounder_->hit();
            if (!hit || glm::dot(points[point_] - hit->world, hit->direction) <= slack) break;
        }
        hidden_.push_back(std::exchange(point_, 0) == points.size());
    } while (hidden_.size() < view.annotations.size() && turn.milliseconds() < kTurnMs);
    letGo();
    return true;
}

}  // namespace voxcast
