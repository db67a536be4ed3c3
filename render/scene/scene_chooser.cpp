#include "render/scene/scene_chooser.h"

#include <algorithm>

namespace voxcast {
namespace {

bool isQuickToRead(const TextureSpec& texture) {
    return voxelCount(texture.source().box.size) <= kQuickVoxels;
}

bool isReduced(const TextureSpec& texture) {
    return texture.levelSpec.isReduced();
}

}  // namespace

SceneChoice SceneChooser::choose(const SceneRequest& request, int firstLevel, Clock::time_point now) {
    const auto account = request.account.lock();
    if (!account) fail(ErrorKind::Cancelled, "the viewer has left");
    const bool onlyLooks = request.need == SceneRequest::Need::Looks;
    ScenePlanner planner(*request.view, cache_.budget());
    const std::size_t capacity = loads_.capacity(now);
    SceneChoice choice{.plan = planner.finest(capacity)};
    ScenePlan& plan = choice.plan;
    if (!plan.fits(cache_.budget()))
        throw Error(plan.fitsTextures() ? ErrorKind::OutOfMemory : ErrorKind::Limit, planner.whyNot(plan));
    choice.demand = demandOf(*request.view, plan);

    // A question is about the picture that the client has, even if the shares have changed since.
    if (const auto level = onlyLooks ? drawn_.find(account, choice.demand) : std::nullopt) {
        choice.scene = assembler_.looksOf(request.view, *level);
        if (choice.scene) return choice;
    }
    shares_.note(account, choice.demand, now);
    if (!onlyLooks && firstLevel == 0 && now >= scarceUntil_.load()) {
        choice.scene = assembler_.assemble(request.view, plan);
        if (choice.scene) return choice;
    }

    choice.share = shares_.shareOf(*account, choice.demand.subject, capacity, now);
    if (!plan.fits(choice.share) || plan.level < firstLevel) plan = planner.finest(choice.share, firstLevel);
    choice.bestLevel = plan.level;
    choice.scene =
        onlyLooks ? assembler_.looksOf(request.view, plan.level) : assembler_.assemble(request.view, plan);
    if (!choice.scene && request.need != SceneRequest::Need::Finest && !request.view->requestedLevel)
        chooseQuickly(request, planner, choice);
    return choice;
}

void SceneChooser::chooseQuickly(const SceneRequest& request, ScenePlanner& planner,
                                 SceneChoice& choice) const {
    ScenePlan& plan = choice.plan;
    // A whole level that did not fit beside the region would be evicted at each rest, and read again for each
    // move.
    const std::size_t regionBytes = plan.isWhole() ? 0 : std::min(plan.bytes, choice.share / 16 * 15);
    ScenePlan whole = planner.finestWhole(choice.share - regionBytes, choice.bestLevel);
    choice.scene = assembler_.bestResident(request.view, planner, choice.bestLevel + 1);
    if (choice.scene) {
        choice.scene->provisional = true;
        // Only whole levels are loaded meanwhile, since the next frame would want another region. A view that
        // a region will serve is not worth reading and reducing the whole file for.
        const bool worthLoading = plan.isWhole() || std::ranges::none_of(whole.textures, isReduced);
        if (worthLoading && choice.scene->view->level > whole.level)
            sharpen_(
                {request.view, request.account, choice.demand.subject, std::move(whole), choice.bestLevel});
    } else if (!std::ranges::all_of(plan.textures, isQuickToRead) ||
               (!plan.isWhole() && !assembler_.looksOf(request.view, plan.level))) {
        plan = planner.finestWhole(choice.share, std::max(whole.level, planner.quickLevel()));
    }
}

void SceneChooser::noteAnswer(const SceneRequest& request, const Demand& demand, const Scene& scene) {
    // Quick frames count too, since one can be a view's last. A level that the view names needs no
    // remembering.
    if (request.shown && !scene.provisional && !request.view->requestedLevel)
        drawn_.record(request.account, demand, scene.view->level);
}

void SceneChooser::noteWaiting(const SceneRequest& request, const Demand& demand, Clock::time_point now,
                               Clock::duration waited) {
    if (const auto account = request.account.lock()) shares_.note(account, demand, now, waited);
}

}  // namespace voxcast
