#pragma once

#include <nlohmann/json.hpp>

#include "api/frame_planner.h"
#include "api/json.h"
#include "api/volume_service.h"

namespace voxcast {

/// A pane's view as one message left it.
struct Revision {
    Json id;
    Json document;
    ResolvedViewPtr view;
};

using RevisionPtr = std::shared_ptr<const Revision>;

/// One of a connection's views, and the one frame of it that may be under way. Views that arrive
/// meanwhile replace each other, so nothing queues.
class Pane {
public:
    struct Job {
        RevisionPtr revision;
        FramePlanner::Plan plan;
        CancelFlag cancelled;
    };

    explicit Pane(double quickPixels) : planner_(quickPixels) {}
    Pane(const Pane&) = delete;
    Pane& operator=(const Pane&) = delete;
    ~Pane() { cancel(); }

    /// Null until a view has been accepted.
    [[nodiscard]] const RevisionPtr& current() const { return current_; }
    [[nodiscard]] bool busy() const { return running_ != nullptr; }
    /// Whether the job is the one under way, and so was not given up.
    [[nodiscard]] bool awaits(const Job& job) const { return job.cancelled == running_; }

    void accept(RevisionPtr revision);

    /// When start() should next be called; empty while busy or at rest.
    [[nodiscard]] std::optional<FramePlanner::Time> dueAt() const;
    Job start();
    void succeeded(const Job& job, double milliseconds, FramePlanner::Time now);
    /// Where the job's voxels could not be loaded, goes back to the view before the one that named
    /// them: a refused patch changes nothing. Returns the id that the error is for.
    Json failed(const Job& job);

private:
    void cancel();

    FramePlanner planner_;
    RevisionPtr current_;
    /// Set while the current view's voxels have yet to be seen; it holds null if no view came before.
    std::optional<RevisionPtr> fallback_;
    RevisionPtr lastFinal_;
    CancelFlag running_;
    bool runningRefinement_ = false;
};

}  // namespace voxcast
