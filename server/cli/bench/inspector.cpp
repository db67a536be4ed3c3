#include "cli/bench/inspector.h"

namespace voxcast::bench {

Inspector::Inspector(const Route& route, const Json& view)
    : connection_(loop_, {route.server, route.volume},
                  {.onFrame = [this](const ReceivedFrame& frame) { image_ = frame.image; },
                   .onText = [this](const Json& message) { onText(message); }}) {
    // One sample is enough, since only the view's defaults are wanted and a path-traced frame would take
    // seconds.
    Json first = view;
    first["samples"] = 1;
    imageAfter(first);
    connection_.send(R"({"type":"get"})");
    while (filledView_.is_null()) loop_.runOne();
}

std::string Inspector::imageAfter(const Json& patch) {
    Json whole = patch;
    whole["adaptive"] = false;
    image_.reset();
    connection_.sendView(0, toText(whole));
    while (!image_) loop_.runOne();
    return std::move(*image_);
}

void Inspector::onText(const Json& message) {
    if (message.at("type") == "hello") hello_ = message;
    if (message.at("type") == "get") filledView_ = message.at("view");
}

}  // namespace voxcast::bench
