#include "api/pane.h"

#include <algorithm>

namespace voxcast {
namespace {

bool sameVoxels(const ResolvedView& a, const ResolvedView& b) {
    return a.level == b.level &&
           std::ranges::equal(a.layers, b.layers, [](const ResolvedLayer& x, const ResolvedLayer& y) {
               return x.volume == y.volume && x.channel == y.channel && x.time == y.time;
           });
}

}  // namespace

void Pane::cancel() {
    if (running_) *std::exchange(running_, nullptr) = true;
}

void Pane::accept(RevisionPtr revision) {
    // Any other frame is let finish, or a steady stream of views would never show one.
    if (runningRefinement_ || (current_ && current_->view->volume->id != revision->view->volume->id))
        cancel();
    if (!fallback_ && !(current_ && sameVoxels(*current_->view, *revision->view))) fallback_ = current_;
    current_ = std::move(revision);
    planner_.viewChanged(current_->view->settings);
}

std::optional<FramePlanner::Time> Pane::dueAt() const {
    return busy() ? std::nullopt : planner_.dueAt();
}

Pane::Job Pane::start() {
    running_ = std::make_shared<std::atomic<bool>>(false);
    const FramePlanner::Plan plan = planner_.take();
    runningRefinement_ = plan.isRefinement;
    return {current_, plan, running_};
}

void Pane::succeeded(const Job& job, double milliseconds, FramePlanner::Time now) {
    running_ = nullptr;
    planner_.finished(job.plan, milliseconds, now);
    lastFinal_ = job.plan.isFinal ? job.revision : nullptr;
    if (sameVoxels(*job.revision->view, *current_->view)) fallback_.reset();
}

Json Pane::failed(const Job& job) {
    running_ = nullptr;
    const bool stillWanted = sameVoxels(*job.revision->view, *current_->view);
    if (!stillWanted || (!fallback_ && job.revision != current_)) return job.revision->id;

    // The newest view, which someone is waiting for, would fail in the same way.
    Json id = current_->id;
    planner_.giveUp();
    if (fallback_) {
        current_ = *std::exchange(fallback_, std::nullopt);
        if (current_ && current_ != lastFinal_) planner_.viewChanged(current_->view->settings);
    }
    return id;
}

}  // namespace voxcast
