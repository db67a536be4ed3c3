#include "render/picking/pick_task.h"

#include <cmath>

#include <glm/matrix.hpp>

#include "kernels/sampling/ray.h"
#include "render/base/cancellation.h"
#include "render/picking/sounder.h"

namespace voxcast {
namespace {

/// Returns the point in a layer's own world coordinates whose value is shown at `world`. Past a volume's
/// faces, a slice may show a clamped, repeated or mirrored voxel.
glm::dvec3 sourceOf(const glm::dvec3& world, const ResolvedLayer& layer, const kernels::Job& job) {
    const glm::dvec4 own = glm::inverse(layer.placement) * glm::dvec4(world, 1);
    if (job.method != kernels::Method::Slice || job.bounded) return own;
    const Level& grid = layer.volume->header().levels.front();
    glm::dvec4 index = glm::inverse(grid.indexToWorld) * own;
    for (int axis = 0; axis < 3; ++axis) {
        const auto nearest = static_cast<int>(std::clamp(std::floor(index[axis] + 0.5), -1e9, 1e9));
        index[axis] = kernels::folded(nearest, static_cast<int>(grid.size[axis]), job.outside);
    }
    return grid.indexToWorld * index;
}

class PickTask final : public Task {
public:
    PickTask(Scene scene, glm::ivec2 pixel, const JobServices& services, CancelFlag cancelled,
             Done<Picked> done)
        : scene_(std::move(scene)),
          pixel_(pixel),
          services_(services),
          cancelled_(std::move(cancelled)),
          done_(std::move(done)) {}

    bool runTurn(Lane& lane) override {
        Result<bool> sounded = attempt([&] { return sound(lane); });
        if (sounded.ok() && !sounded.value()) return true;
        Result<Picked> picked = sounded.ok() ? Result(pickedBy(*sounder_)) : sounded.error();
        sounder_.reset();
        scene_ = {};
        done_(std::move(picked));
        return false;
    }

    [[nodiscard]] WorkKind kind() const override {
        return scene_.meshes.empty() ? WorkKind::Short : WorkKind::Long;
    }

    [[nodiscard]] Pause pause() const override { return sounder_->pause(); }

private:
    bool sound(Lane& lane) {
        throwIfCancelled(cancelled_);
        const CancelScope scope([this] { return isSet(cancelled_); });
        if (!sounder_) sounder_.emplace(scene_, lane, services_);
        return sounder_->sound(pixel_, lane);
    }

    [[nodiscard]] Picked pickedBy(const Sounder& sounder) const {
        const ResolvedView& view = *scene_.view;
        const std::optional<Sounder::Hit>& hit = sounder.hit();
        if (!hit) return {};

        Picked picked{hit->world};
        // An isosurface's hit is moved slightly inwards, so that a hit exactly on a volume's face lies within
        // the volume.
        const double inwards =
            sounder.job().method == kernels::Method::Isosurface ? view.stepLength / 100 : 0;
        for (const ResolvedLayer& layer : view.layers) {
            picked.sources.push_back(sourceOf(hit->world + hit->direction * inwards, layer, sounder.job()));
        }
        picked.view = scene_.view;
        return picked;
    }

    Scene scene_;
    glm::ivec2 pixel_;
    JobServices services_;
    CancelFlag cancelled_;
    Done<Picked> done_;
    std::optional<Sounder> sounder_;
};

}  // namespace

std::unique_ptr<Task> makePickTask(Scene scene, glm::ivec2 pixel, const JobServices& services,
                                   CancelFlag cancelled, Done<Picked> done) {
    return std::make_unique<PickTask>(std::move(scene), pixel, services, std::move(cancelled),
                                      std::move(done));
}

}  // namespace voxcast
