#pragma once

#include <nlohmann/json.hpp>

#include "cli/bench/connection.h"

namespace voxcast::bench {

/// Asks the server one thing at a time, outside the timed run and past the emulated link.
class Inspector {
public:
    /// Waits until the volume is loaded.
    Inspector(const Route& route, const Json& view);

    [[nodiscard]] const Json& hello() const { return hello_; }
    /// The first view, with its defaults filled in.
    [[nodiscard]] const Json& filledView() const { return filledView_; }

    /// Applies the patch, and returns the image of the whole picture.
    std::string imageAfter(const Json& patch);

private:
    void onText(const Json& message);

    Json hello_;
    Json filledView_;
    std::optional<std::string> image_;
    net::ClientLoop loop_;
    Connection connection_;
};

}  // namespace voxcast::bench
