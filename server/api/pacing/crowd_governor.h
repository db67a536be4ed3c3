#pragma once

#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "net/socket.h"

namespace voxcast {

/// A picture with fewer pixels than this no longer shows the user where the camera is going.
inline constexpr double kFewestPixels = 160 * 160;

/// What is known of the back end before a pane has drawn anything.
struct Machine {
    /// How many pixels the back end is likely to draw quickly.
    double quickPixels;
    /// A frame with fewer pixels than this looks poor, and costs hardly less unless its rays are slow.
    double fewestUsefulPixels;
    /// Whether moving frames may be path traced.
    bool tracesMovingFrames = false;

    static Machine cpu() { return {512 * 512, kFewestPixels}; }
    static Machine gpu() { return {8192.0 * 8192, 384 * 216, true}; }
};

/// Works out how many pixels each moving frame may have, so that all of a server's moving panes get 30 frames
/// a second. It divides one budget of pixels between them. While frames queue, the machine shows how many it
/// can draw, and the budget is cut in proportion to the shortfall. Otherwise the budget grows, ever faster.
/// All sessions share one, and it is thread-safe.
class CrowdGovernor {
public:
    using Time = net::Clock::time_point;

    /// What the crowd leaves for one pane's moving frame.
    struct Share {
        double pixels;
        /// An equal part of the machine's time. A frame that takes no longer need not shrink.
        double milliseconds;
        /// How long the crowd's frames queue at present.
        double queueMs;
    };

    /// Names one moving frame of one pane.
    struct Ticket {
        std::uint64_t pane = 0;
        std::uint64_t frame = 0;
    };

    explicit CrowdGovernor(Machine machine) : machine_(machine) {}

    [[nodiscard]] const Machine& machine() const { return machine_; }
    [[nodiscard]] Share share() const;

    /// Returns a number for a new pane.
    std::uint64_t enrol();
    /// Counts the pane among the moving ones, which a pane does before it asks for its share.
    void noteMoving(std::uint64_t pane, Time now);

    /// Notes that a moving pane has started a frame. A `light` one stays within its share of the time, so it
    /// does not follow the budget and says nothing about it.
    Ticket started(std::uint64_t pane, double pixels, bool light);
    /// Notes that the frame has its voxels, and now waits only for the machine.
    void queued(Ticket ticket);
    /// Notes how much of the frame is drawn. The tiles of costly frames take turns, so in a crowd none of
    /// them may be finished for seconds.
    void drawn(Ticket ticket, double fraction, Time now);
    void finished(Ticket ticket, double waitMs);
    void abandoned(Ticket ticket);

private:
    /// A pane that is moving, or has a frame under way.
    struct Mover {
        Time movedAt;
        bool counted = false;
        bool light = false;
        /// The rest describes the frame under way. Its number is 0 if there is none.
        std::uint64_t frame = 0;
        bool queued = false;
        double pixels = 0;
        double allowedPixels = 0;
        double fraction = 0;
    };

    /// What has happened to the frames that are not light, since the budget was last looked at.
    struct Window {
        int leastBacklog = 0;
        int arrivals = 0;
        int turns = 0;
        double frames = 0;
        double largestPixels = 0;
        /// The logarithm of the pixels that each frame was allowed, added up over `frames`.
        double logAllowed = 0;
        int finished = 0;
        double waitMs = 0;
        /// The longest time between two turns is left out of `seconds`, and the second longest is counted
        /// twice instead. One stall, as when a new view's data is prepared, is then not taken for a load.
        double seconds = 0;
        double longestGap = 0;
        double secondGap = 0;
    };

    // The caller of these must hold the mutex.
    Mover* moverOf(Ticket ticket);
    void count(Mover& mover);
    void recount(Time now);
    void end(Mover& mover);
    [[nodiscard]] double steadyPixels() const;
    [[nodiscard]] double allowedPixels() const;
    void adjust(const Window& window);

    const Machine machine_;
    mutable std::mutex mutex_;
    std::uint64_t lastPane_ = 0;
    std::uint64_t lastFrame_ = 0;
    std::unordered_map<std::uint64_t, Mover> movers_;
    int moving_ = 0;
    /// The frames that are queued or being drawn, apart from the light ones.
    int backlog_ = 0;
    Window window_;
    /// The latest time that any caller has told.
    Time now_;
    Time countedAt_;
    Time turnAt_;
    /// The pixels of one frame for each moving pane, as of `cutAt_`.
    double budget_ = 1e12;
    Time cutAt_;
    double loadAtCut_ = 1;
    double queueMs_ = 0;
};

}  // namespace voxcast
