#pragma once

#include "api/pacing/load_governor.h"

namespace voxcast {

/// Fits a pane's frames to the machine and the link: a moving picture's size and quality, and the height
/// of a resting one's strips.
class FrameSizer {
public:
    explicit FrameSizer(std::shared_ptr<CrowdGovernor> crowd) : load_(std::move(crowd)) {}

    [[nodiscard]] LoadGovernor& load() { return load_; }

    /// Returns the best moving frame of the view that a link, or a share of one, can carry at this rate.
    [[nodiscard]] FrameSpec moving(const ViewSettings& view, double bytesPerSecond) const;

    /// Returns the strip of `whole` that starts at row `first`, or nothing if the whole picture is quick to
    /// send.
    [[nodiscard]] std::optional<Strip> strip(const FrameSpec& whole, int first, double bytesPerSecond) const;

    /// Returns the JPEG quality for a picture that can be neither made smaller nor sent in strips.
    [[nodiscard]] int qualityFor(FrameSpec whole, double bytesPerSecond) const;

    [[nodiscard]] double expectedBytes(const FrameSpec& spec) const;

    void observe(const Frame& frame);

private:
    LoadGovernor load_;
    /// How much there is to encode in this pane's pictures. A head CT has a detail of 1.6.
    double detail_ = 2.5;
    /// The bytes in each row of the last strip that was drawn.
    double bytesPerRow_ = 0;
    /// The last moving frame, whose size is not given up for a slight gain.
    FrameSpec last_;
};

}  // namespace voxcast
