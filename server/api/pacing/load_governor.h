#pragma once

#include <array>
#include <optional>
#include <random>

#include "net/socket.h"
#include "render/renderer.h"

namespace voxcast {

/// The only sizes that moving pictures take, as shares of a view's sides: an encoder keeps state for each.
inline constexpr std::array kScales{1.0,     0.75,  0.6, 0.5,  0.4,  1.0 / 3, 0.25, 0.2,
                                    1.0 / 6, 0.125, 0.1, 0.07, 0.05, 0.03,    0.02};

inline double pixelsOf(const std::array<int, 2>& size) {
    return static_cast<double>(size[0]) * size[1];
}

/// What is known of the back end before a pane has drawn anything.
struct Machine {
    /// How many pixels it is likely to draw quickly.
    double quickPixels;
    /// With fewer, a frame costs it hardly less, so a crowd gains nothing by them.
    double fewestUsefulPixels;

    static Machine cpu() { return {512 * 512, 160 * 160}; }
    static Machine gpu() { return {8192.0 * 8192, 384 * 216}; }
};

/// How many pixels of a pane's moving picture the machine has time for. Two things limit them: what the
/// picture itself takes to draw, and how long it waits behind other viewers' pictures.
class LoadGovernor {
public:
    using Time = net::Clock::time_point;

    /// What drawing and encoding a moving picture should take, at most.
    static constexpr double kQuickMilliseconds = 40;

    /// `seed` should differ between viewers, so that they do not all react at the same moment.
    LoadGovernor(Machine machine, unsigned seed)
        : fewestUsefulPixels_(machine.fewestUsefulPixels), quickPixels_(machine.quickPixels), random_(seed) {}

    [[nodiscard]] double quickPixels() const { return std::max(quickPixels_, futile_ ? futile_->pixels : 0); }
    /// The first of kScales that the other viewers leave time for.
    [[nodiscard]] std::size_t crowdStep() const { return step_; }

    /// A long round trip leaves less of the delay that a viewer bears for drawing.
    void allowFor(double roundTrip);

    /// `frame` is a moving one, of a view with `viewPixels`.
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
    /// The size below which frames took as long, as when their time goes into preparing them.
    std::optional<Cost> futile_;

    std::size_t step_ = 0;
    double delayMs_ = 0;
    /// Towards smaller (above 0) or larger pictures; a step is taken at 1.
    double urge_ = 0;
    /// The seconds of spare time after which a larger picture is tried.
    double patience_ = 0;
    /// Drawn anew for each step.
    double haste_ = 1;
    Time observedAt_;
    std::minstd_rand random_;
};

}  // namespace voxcast
