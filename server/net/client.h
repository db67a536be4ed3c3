#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace voxcast::net {

struct Url {
    std::string host;
    std::string port;
    /// Ends with a slash.
    std::string path;
    /// From #token= or ?token=, if there is one.
    std::string token;
};

/// For http:// and ws:// addresses. Throws std::runtime_error for any other.
Url parseUrl(std::string_view text);

/// A WebSocket client that blocks, for one thread. Failures throw std::runtime_error.
class Client {
public:
    struct Message {
        /// Valid until the next receive().
        std::string_view bytes;
        bool isText = false;
    };

    /// `route` is relative to the URL's path.
    Client(const Url& server, const std::string& route, const std::string& token);
    ~Client();

    void send(std::string_view text);
    Message receive();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace voxcast::net
