#pragma once

#include <memory>

#include "net/http.h"
#include "net/socket.h"

namespace voxcast::net {

/// The most that a request's body or a WebSocket message may hold.
inline constexpr std::size_t kMaxMessageBytes = 1 << 20;

/// Call it once, from any thread.
using Respond = std::function<void(Response)>;

/// What the server serves. It is called on network threads, which it must not block.
class Application {
public:
    virtual ~Application() = default;

    /// Sees each request before its body is read. An answer here ends the request.
    virtual std::optional<Response> screen(const Request& request) = 0;
    virtual void handle(Request request, Respond respond) = 0;

    /// The answer to a request that is not valid HTTP or is too large.
    virtual Response refuse(int status, const std::string& reason) = 0;
    /// The headers that every answer to `request` gets.
    virtual Fields commonHeaders(const Request& request) = 0;

    virtual std::optional<std::string> chooseSubprotocol(const Request& request) = 0;
    virtual std::shared_ptr<SocketHandler> openSocket(const Request& request, Socket& socket) = 0;
};

/// HTTP and WebSockets on a few threads. Each connection stays on one of them.
class Server {
public:
    /// Binds at once, and throws std::runtime_error with the cause if it cannot. Port 0 picks one.
    Server(const std::string& host, int port);
    ~Server();

    [[nodiscard]] int port() const;
    [[nodiscard]] bool isLoopback() const;

    /// `application` is used until stop().
    void start(Application& application, unsigned threads);

    /// Waits for the threads. Answers that come later are dropped.
    void stop();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace voxcast::net
