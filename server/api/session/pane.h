#pragma once

#include <deque>

#include <nlohmann/json.hpp>

#include "api/json/json.h"
#include "api/pacing/frame_planner.h"
#include "api/services/volume_service.h"
#include "net/allowance.h"

namespace voxcast {

/// What a view message asks for.
struct ViewChange {
    Json id;
    Json patch;
    bool replace = false;

    [[nodiscard]] Json appliedTo(const Json& document) const;
};

/// A pane's view as one message left it.
struct Revision {
    Json id;
    Json document;
    ResolvedViewPtr view;
    std::optional<net::Allowance::Share> share;
};

using RevisionPtr = std::shared_ptr<const Revision>;

/// Returns the revision's document, or {} if the revision is null.
const Json& documentOf(const RevisionPtr& revision);

/// One of a connection's views, and the one frame of it that may be under way. Views that arrive
/// meanwhile replace each other, so nothing queues.
class Pane {
public:
    struct PendingFrame {
        RevisionPtr revision;
        FramePlanner::Plan plan;
        CancelFlag cancelled;
        std::shared_ptr<Sums> sums;
    };

    struct Failure {
        /// Of the message at fault.
        Json id;
        /// The changes that came after that message, as one, to be made again.
        std::optional<ViewChange> replay;
    };

    /// `planner` must outlive it.
    explicit Pane(FramePlanner& planner) : planner_(planner) {}
    Pane(const Pane&) = delete;
    Pane& operator=(const Pane&) = delete;
    ~Pane() { cancel(); }

    /// Null until a view has been accepted.
    [[nodiscard]] const RevisionPtr& revision() const { return current_; }
    /// Whether the pending is the one under way, and so was not given up.
    [[nodiscard]] bool awaits(const PendingFrame& pending) const {
        return running_ && running_->cancelled == pending.cancelled;
    }

    /// `revision` is what `change` made of the present revision's document. Returns whether it names other
    /// voxels.
    bool accept(const ViewChange& change, RevisionPtr revision);

    PendingFrame start(const FramePlanner::Plan& plan);
    /// Tell the planner too, through the Pacer.
    void succeeded(const Frame& frame);
    /// Where the pending's voxels have never been drawn, takes back the message that named them: a refused
    /// patch changes nothing.
    Failure failed();

private:
    /// A message that named other voxels, which may yet fail to load.
    struct Trial {
        Json id;
        /// Null if it was the pane's first.
        RevisionPtr before;
        /// What the view would be without it, once later messages have come.
        std::optional<Json> without;
    };

    void cancel();
    [[nodiscard]] bool worthFinishing(const PendingFrame& pending) const;

    FramePlanner& planner_;
    RevisionPtr current_;
    /// The last is for the current voxels.
    std::deque<Trial> trials_;
    RevisionPtr lastFinal_;
    /// Of the current view, from its first path-traced frame to its last.
    std::shared_ptr<Sums> sums_;
    std::optional<PendingFrame> running_;
};

}  // namespace voxcast
