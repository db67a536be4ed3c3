#pragma once

#include "api/pacing/load_governor.h"

namespace voxcast {

/// Fits a pane's frames to the machine and the link: a moving picture's size and quality, and the height
/// of a resting one's strips.
class FrameSizer {
public:
    FrameSizer(Machine machine, unsigned seed) : load_(machine, seed) {}

    void allowFor(double roundTrip) { load_.allowFor(roundTrip); }

    /// The best moving picture of the view for a link, or a share of one, with that rate.
    [[nodiscard]] FrameSpec moving(const ViewSettings& view, double bytesPerSecond) const;

    /// The strip of `whole` that starts at row `first`; empty if the picture is quick to send in one.
    [[nodiscard]] std::optional<Strip> strip(const FrameSpec& whole, int first, double bytesPerSecond) const;

    /// For a picture that can be neither smaller nor in strips.
    [[nodiscard]] int qualityFor(FrameSpec whole, double bytesPerSecond) const;

    [[nodiscard]] double expectedBytes(const FrameSpec& spec) const;

    void observe(const Frame& frame, const ViewSettings& view, LoadGovernor::Time now);

private:
    LoadGovernor load_;
    /// How much there is to encode in this pane's pictures, where a head CT has 1.6.
    double detail_ = 2.5;
    /// Of the strip before, where that was the last frame.
    double bytesPerRow_ = 0;
    /// The last moving frame, whose size is not given up for a slight gain.
    FrameSpec last_;
};

}  // namespace voxcast
