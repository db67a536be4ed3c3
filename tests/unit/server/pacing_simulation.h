// Clients, their links and a shared renderer on a simulated clock, around the real Pacer.
#pragma once

#include <deque>
#include <limits>
#include <map>
#include <random>

#include "api/pacing/pacer.h"
#include "render/schedule/fair_queue.h"

namespace voxcast::simulation {

/// Turns a time of the simulation, which counts in seconds, into one of the Pacer's clock.
net::Clock::time_point at(double seconds);

/// A client's network link.
struct Link {
    double bytesPerSecond;
    double roundTrip;
    /// Each frame is held up by a random time up to this.
    double jitter = 0;
};

inline constexpr Link kSlow{625e3, 0.1};
inline constexpr Link kFastAndFar{125e6, 0.1};
inline constexpr Link kNear{1e9, 0.0004};

/// A simulated renderer, which takes one turn at a time from the real FairQueue.
struct Processor {
    Machine machine;
    /// This part of a frame's time is reported as its encoding.
    double fixedMs;
    /// The rays take this long for one megapixel, and their time goes with this power of the pixels.
    double msPerMegapixel;
    double exponent = 1;
    /// The host's work runs beside the rays, and no frame takes less than this.
    double hostMs = 0;
    /// A frame that takes over two turns is cut into tiles, which are no smaller than a quarter megapixel.
    double turnMs = std::numeric_limits<double>::infinity();
    /// The first turn from each of these times on takes so many milliseconds longer.
    std::map<double, double> stalls;
    /// Frames that share the GPU report up to this many times their time, at random. Their accounts are
    /// charged that many times too.
    double hindrance = 1;
};

/// These model an H100 and a CPU with two cores, each drawing a head CT.
inline const Processor kGpu{Machine::gpu(), 0.07, 0.111};
inline const Processor kCpu{Machine::cpu(), 2, 250};

/// A stream of views that a client sends for one pane.
struct Drag {
    double from;
    double to;
    double viewsPerSecond = 60;
    std::string pane = "main";
    ViewSettings view{.size = {1920, 1080}, .samples = 4};
};

/// How a simulated client behaves.
struct Habits {
    /// Each link is in use from the time that is its key.
    std::map<double, Link> links;
    std::vector<Drag> drags;
    /// Frames are decoded one after the other.
    double decodeSeconds = 0;
    double decodeSecondsPerMegapixel = 0;
    /// The client acknowledges every so many frames, or 50 ms after the last. With 0 it never does.
    int acknowledgesEvery = 1;
    /// The size of this client's frames, relative to those of a head CT.
    double detail = 1;
    /// The time of this client's rays, relative to the processor's figure.
    double cost = 1;
    /// How many times as long as that each pass of a moving frame with paths takes, and so does its
    /// denoising.
    double passCost = 1;
};

/// A frame that a client has decoded and shown.
struct Shown {
    std::string pane;
    FrameSpec spec;
    bool final;
    double viewSentAt;
    double at;
};

/// What a client saw of a pane.
struct Seen {
    std::vector<Shown> frames;

    [[nodiscard]] Seen between(double from, double to) const;
    /// Counts only the frames that were the first of their view.
    [[nodiscard]] double framesPerSecond(double from, double to) const;
    /// The greatest age that the picture on the screen reached in a drag, counted from `from` at most.
    [[nodiscard]] double furthestBehind(double from, double to) const;
    /// The milliseconds from each view of the drag until a frame of it or of a later one was shown, as
    /// `voxcast bench` counts them. Only the views that were sent from `from` until `to` count.
    [[nodiscard]] std::vector<double> delays(const Drag& drag, double from, double to) const;
    [[nodiscard]] int narrowest() const;
    [[nodiscard]] int widest() const;
    [[nodiscard]] int changesOfSize() const;
    /// Returns when the last row of a full-size resting picture in that format was shown.
    [[nodiscard]] double completedAt(ImageFormat format) const;
};

/// Runs clients and one processor through simulated time.
class World {
public:
    explicit World(const Processor& processor)
        : processor_(processor), crowd_(std::make_shared<CrowdGovernor>(processor.machine)) {}

    void add(Habits habits);
    /// Runs until nothing is left to do, and returns when that was.
    double run();
    [[nodiscard]] Seen seen(std::size_t client = 0, const std::string& pane = "main") const;

private:
    struct Client {
        Habits habits;
        Pacer pacer;
        std::shared_ptr<Account> account = std::make_shared<Account>();
        /// These hold, for each pane, when its newest view was sent, and the flag and the size of its frame
        /// under way.
        std::map<std::string, double> viewSentAt;
        std::map<std::string, std::shared_ptr<bool>> cancelled;
        std::map<std::string, double> pixelsUnderWay;
        double wakeAt = std::numeric_limits<double>::infinity();
        double linkFreeAt = 0;
        double arrivedAt = 0;
        double decodedAt = 0;
        std::int64_t lastShown = 0;
        std::vector<Shown> shown;

        [[nodiscard]] const Link& linkAt(double time) const;
    };

    struct QueuedFrame {
        Client* client;
        std::string pane;
        FramePlanner::Plan plan;
        double viewSentAt;
        double since;
        std::shared_ptr<bool> cancelled;
        int tilesDrawn = 0;
        double drawingMs = 0;
    };

    void later(double time, std::function<void()> event);
    void receiveView(Client& client, const Drag& drag, double sentAt);
    void startDueFrames(Client& client);
    [[nodiscard]] double raysMsOf(const QueuedFrame& queued) const;
    void drawNext();
    void deliver(const QueuedFrame& queued, double noise);
    void send(const QueuedFrame& queued, const Frame& frame);
    void acknowledge(Client& client, std::int64_t frame);

    Processor processor_;
    std::shared_ptr<CrowdGovernor> crowd_;
    std::deque<Client> clients_;
    std::multimap<double, std::function<void()>> events_;
    FairQueue<QueuedFrame> queue_;
    bool drawing_ = false;
    double now_ = 0;
    std::minstd_rand random_;
};

}  // namespace voxcast::simulation
