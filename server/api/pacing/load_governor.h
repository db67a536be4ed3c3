#pragma once

#include <array>
#include <optional>
#include <random>

#include "net/socket.h"
#include "render/renderer.h"

namespace voxcast {

/// The only sizes that moving pictures take, as fractions of a view's sides. They are few because an encoder
/// keeps state for each.
inline constexpr std::array kScales{1.0,     0.75,  0.6, 0.5,  0.4,  1.0 / 3, 0.25, 0.2,
                                    1.0 / 6, 0.125, 0.1, 0.07, 0.05, 0.03,    0.02};

inline double pixelsOf(const std::array<int, 2>& size) {
    return static_cast<double>(size[0]) * size[1];
}

/// What is known of the back end before a pane has drawn anything.
struct Machine {
    /// How many pixels the back end is likely to draw quickly.
    double quickPixels;
    /// A frame with fewer pixels than this costs hardly less, so a crowd gains nothing by shrinking further.
    double fewestUsefulPixels;

    static Machine cpu() { return {512 * 512, 160 * 160}; }
    static Machine gpu() { return {8192.0 * 8192, 384 * 216}; }
};

/// Works out how many pixels of a pane's moving picture the machine has time for. Two things limit them: how
/// long the picture itself takes to draw, and how long it waits behind other clients' frames.
class LoadGovernor {
public:
    using Time = net::Clock::time_point;

    /// What drawing and encoding a moving picture should take, at most.
    static constexpr double kQuickMilliseconds = 40;

    /// `seed` should differ between clients, so that they do not all react at the same moment.
    LoadGovernor(Machine machine, unsigned seed)
        : fewestUsefulPixels_(machine.fewestUsefulPixels), quickPixels_(machine.quickPixels), random_(seed) {}

    [[nodiscard]] double quickPixels() const { return std::max(quickPixels_, futile_ ? futile_->pixels : 0); }
    /// Returns the index of the largest of kScales that the other clients leave time for.
    [[nodiscard]] std::size_t crowdStep() const { return step_; }

    /// Shortens the time allowed for drawing, since a long round trip uses up part of the delay that a user
    /// will bear.
    void allowFor(double roundTrip);

    /// Learns from a moving frame of a view whose full size has `viewPixels`.
    void observe(const Frame& frame, double viewPixels, Time now);

private:
    struct Cost {
        double pixels;
        double milliseconds;
    };

    void observeCost(Cost cost);
    void observeCrowd(const Frame& frame, double viewPixels, Time now);

    double fewestUsefulPixels_;
    double quickPixels_;
    double targetMs_ = kQuickMilliseconds;
    /// The last frame that was much larger than the present ones, and how many of these were no quicker.
    Cost larger_{0, 0};
    int noQuicker_ = 0;
    /// Set while shrinking below this size saves no time, as when the time goes into preparing the frames.
    std::optional<Cost> futile_;

    std::size_t step_ = 0;
    double delayMs_ = 0;
    /// Builds up towards a smaller picture (above 0) or a larger one (below 0). A step is taken at 1 or -1.
    double urge_ = 0;
    /// The seconds of spare time after which a larger picture is tried.
    double patience_ = 0;
    /// A random factor on how fast the urge builds up, which is chosen anew after each step.
    double haste_ = 1;
    Time observedAt_;
    std::minstd_rand random_;
};

}  // namespace voxcast
