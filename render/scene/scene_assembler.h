#pragma once

#include "render/cache/load_queue.h"
#include "render/scene/scene.h"
#include "render/scene/scene_planner.h"

namespace voxcast {

/// What a plan that is being loaded has so far, and what it waits for.
struct Admission {
    std::vector<std::shared_ptr<const void>> leases;
    std::vector<LoadPtr> loads;
    /// Whether it was the first to ask for any texture.
    bool addedTextures = false;
};

/// Makes scenes of plans from what is resident, and starts the loads of what is not.
class SceneAssembler {
public:
    using ViewPtr = std::shared_ptr<const ResolvedView>;

    SceneAssembler(ResourceCache& cache, SurveyResults& surveys) : cache_(cache), surveys_(surveys) {}

    /// Nothing unless all of it is resident. Any thread may call it.
    [[nodiscard]] std::optional<Scene> assemble(const ViewPtr& view, const ScenePlan& plan) const;
    /// A scene without textures. Nothing unless its volumes were surveyed.
    [[nodiscard]] std::optional<Scene> looksOf(const ViewPtr& view, int level) const;
    /// From the finest level from `first` on whose resident textures hold all that the view shows.
    [[nodiscard]] std::optional<Scene> bestResident(const ViewPtr& view, ScenePlanner& planner,
                                                    int first) const;

    /// Sets aside room for all that the plan lacks, and queues it. It is all or nothing, so no two plans can
    /// each hold a part and wait for the rest. With `onlyLooks` it loads no more than looksOf() needs.
    [[nodiscard]] std::optional<Admission> admit(const ResolvedView& view, const ScenePlan& plan,
                                                 bool onlyLooks, LoadQueue& queue) const;

private:
    [[nodiscard]] TextureLease lease(const PlannedTexture& planned) const;

    ResourceCache& cache_;
    SurveyResults& surveys_;
};

}  // namespace voxcast
