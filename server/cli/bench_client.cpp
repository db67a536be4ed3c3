#include "cli/bench_client.h"

#include "net/http.h"
#include "render/error.h"
#include "render/stopwatch.h"

namespace voxcast {
namespace {

/// The camera comes back to the same place only after millions of frames.
constexpr double kDegreesPerFrame = 6.0137;

glm::dvec3 toPoint(const Json& list) {
    return {list.at(0).get<double>(), list.at(1).get<double>(), list.at(2).get<double>()};
}

}  // namespace

BenchClient::BenchClient(const net::Url& server, const std::string& token, const Json& view,
                         double startDegrees)
    : socket_(server, "ws?volume=" + net::percentEncode(view.at("volume").get<std::string>()), token),
      hello_(awaitMessage("hello", nullptr)),
      degrees_(startDegrees) {
    socket_.send(toText({{"type", "view"}, {"id", lastId_}, {"view", view}}));
    awaitMessage("frame", lastId_);
    socket_.send(toText({{"type", "get"}, {"id", "defaults"}}));
    view_ = awaitMessage("get", "defaults").at("view");
    const Json& camera = view_.at("camera");
    camera_ = {toPoint(camera.at("position")), toPoint(camera.at("target")), toPoint(camera.at("up"))};
}

BenchClient::Sample BenchClient::nextFrame() {
    degrees_ += kDegreesPerFrame;
    const glm::dvec3 position = orbited(camera_, degrees_).position;
    const Stopwatch stopwatch;
    socket_.send(fmt::format(R"({{"type":"view","id":{},"view":{{"camera":{{"position":[{},{},{}]}}}}}})",
                             ++lastId_, position.x, position.y, position.z));
    const Json header = awaitMessage("frame", lastId_);
    return {stopwatch.milliseconds(), header.at("renderMs"), header.at("encodeMs"),
            static_cast<double>(lastImage_.size())};
}

Json BenchClient::awaitMessage(std::string_view type, const Json& id) {
    while (true) {
        auto [text, isText] = socket_.receive();
        if (!isText) {
            std::size_t length = 0;
            for (int i = 3; i >= 0; --i) length = length << 8U | static_cast<unsigned char>(text.at(i));
            lastImage_ = text.substr(4 + length);
            text = text.substr(4, length);
        }
        Json message = parseJson(text, "the server's message");
        const auto& received = message.at("type").get_ref<const std::string&>();
        if (received == "error") throw Error(ErrorKind::BadRequest, message.at("message").get<std::string>());
        if (received == "frame") socket_.send(toText({{"type", "ack"}, {"frame", message.at("frame")}}));
        if (received == type && message.value("id", Json()) == id) return message;
    }
}

}  // namespace voxcast
