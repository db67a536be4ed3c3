#pragma once

#include <optional>

#include "api/pacing/load_governor.h"

namespace voxcast {

/// Works out whether a path-traced view's moving frame can have real paths, and how many. It goes by the
/// measured time of the pane's own frames. A frame never shrinks or comes late for the sake of paths: where
/// even one does not fit, it imitates them.
class PathGovernor {
public:
    /// Returns FrameSpec::paths for a frame of so many pixels.
    [[nodiscard]] int pathsFor(double pixels, const CrowdGovernor::Share& share) const;

    /// Takes in a moving frame of a path-traced view, with or without paths.
    void observe(const Frame& frame);

    /// Forgets a slow measurement, so that the next movement may try paths again. Doing so only after a rest
    /// keeps a drag from flickering between the two looks.
    void noteRest();

private:
    /// These are the milliseconds for one pixel.
    std::optional<double> imitationMs_;
    std::optional<double> passMs_;
    int lastPaths_ = 0;
};

}  // namespace voxcast
