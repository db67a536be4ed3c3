#pragma once

#include <vector>

#include <nlohmann/json.hpp>

#include "api/json.h"
#include "net/client.h"
#include "render/camera.h"

namespace voxcast {

/// A viewer that orbits its own camera, and sends each view as soon as the one before has been shown.
class BenchClient {
public:
    struct Sample {
        /// From sending the view to receiving its frame.
        double delayMs;
        double renderMs;
        double encodeMs;
        double bytes;
    };

    /// Connects, and waits until the volume is loaded.
    BenchClient(const net::Url& server, const std::string& token, const Json& view, double startDegrees);

    Sample nextFrame();

    [[nodiscard]] const Json& hello() const { return hello_; }
    /// With its defaults filled in.
    [[nodiscard]] const Json& view() const { return view_; }
    /// Valid until the next frame.
    [[nodiscard]] std::string_view lastImage() const { return lastImage_; }

private:
    /// Acknowledges frames, and throws the server's errors.
    Json awaitMessage(std::string_view type, const Json& id);

    net::Client socket_;
    Json hello_;
    Json view_;
    Camera camera_;
    double degrees_;
    int lastId_ = 0;
    std::string_view lastImage_;
};

}  // namespace voxcast
