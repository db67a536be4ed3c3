#pragma once

#include <array>

#include "cli/bench/connection.h"
#include "cli/bench/motion.h"

namespace voxcast::bench {

/// What all the clients of a run share.
struct Script {
    Route route;
    /// JSON text.
    std::string firstView;
    std::array<int, 2> size{};
    Motion motion;
};

/// The views that are due from `measuredFrom` until `end` are measured.
struct Drag {
    Time start;
    Time measuredFrom;
    Time end;
};

/// The first picture of a measured view.
struct MeasuredFrame {
    double waitMs = 0;
    double renderMs = 0;
    double encodeMs = 0;
    /// The rest of the time from sending the view to receiving the picture.
    double otherMs = 0;
    /// How long after it was due the view was sent.
    double lateMs = 0;
    double bytes = 0;
    double width = 0;
    double height = 0;
};

struct KeptFrame {
    /// Leads from the first view to this frame's.
    std::string patch;
    std::string image;
};

/// What one client saw of one drag.
struct Record {
    ViewLog views;
    std::vector<MeasuredFrame> frames;
    std::vector<KeptFrame> kept;
    /// The image of the last measured view, for the first client only.
    std::string lastImage;
    Time lastArrival;
    /// Final pictures that improved on an earlier one.
    int refined = 0;
    /// From the newest view, once they have come.
    std::optional<double> fullSizeMs;
    std::optional<double> finalMs;
};

/// One client with its own view. Only its loop's thread may use it while that loop runs.
class Client {
public:
    /// Connects, and sends the first view.
    Client(net::ClientLoop& loop, const Script& script, int index, Pace pace);

    /// Starts a new record. It keeps the first frame after each of `keepAt`, which ascend.
    void drag(const Drag& drag, std::deque<Time> keepAt = {});
    /// Drags again once the lossless frame of its present view starts to arrive.
    void interruptLossless(double seconds);

    [[nodiscard]] int index() const { return index_; }
    [[nodiscard]] const Record& record() const { return record_; }
    /// A drag goes on until its measured views are shown, so that they all meet the same load.
    [[nodiscard]] bool isDragging() const { return dragging_; }
    [[nodiscard]] bool isUpToDate() const { return shownId_ == lastId_; }
    [[nodiscard]] bool isResting() const { return !dragging_ && record_.finalMs.has_value(); }
    [[nodiscard]] bool hasInterrupted() const { return interrupted_; }

private:
    void awaitTick(std::int64_t tick);
    void sendView(Time due);
    void onFrame(const ReceivedFrame& frame);
    void onPicture(const ReceivedFrame& frame, std::size_t bytes);
    void onDeparture(const ReceivedFrame& frame);

    net::ClientLoop& loop_;
    const Script& script_;
    int index_;
    Pace pace_;
    Drag drag_;
    bool dragging_ = false;
    std::deque<Time> keepAt_;
    std::optional<double> interruptSeconds_;
    bool interrupted_ = false;
    std::int64_t lastId_ = 0;
    std::int64_t shownId_ = -1;
    Time lastDue_ = Clock::now();
    /// Made ahead, so that making it is no part of a delay.
    std::string nextPatch_;
    std::int64_t stripsId_ = -1;
    std::size_t stripsBytes_ = 0;
    Record record_;
    Connection connection_;
};

}  // namespace voxcast::bench
