#pragma once

#include <cstdint>
#include <memory>

#include "net/http.h"
#include "net/limits.h"
#include "net/socket.h"

namespace voxcast::net {

/// Call it once, from any thread.
using Respond = std::function<void(Response)>;

/// Call it once, from any thread: with an answer, which ends the request, or with none to go on.
using Proceed = std::function<void(std::optional<Response>)>;

/// Takes a body of any length piece by piece. No more is read from the client until a call has been
/// answered. It is called on a network thread, and destroyed early if the client leaves.
class BodyReceiver {
public:
    virtual ~BodyReceiver() = default;

    /// Before any of the body is asked for. A chunked one has no length.
    virtual void begin(std::optional<std::uint64_t> length, Proceed proceed) = 0;
    virtual void write(std::string bytes, Proceed proceed) = 0;
    /// Must give an answer.
    virtual void finish(Proceed proceed) = 0;
};

/// What the server serves. It is called on network threads, which it must not block.
class Application {
public:
    virtual ~Application() = default;

    /// Sees each request before its body is read. An answer here ends the request.
    virtual std::optional<Response> screen(const Request& request) = 0;
    /// Null where the body is to be read whole and given to handle().
    virtual std::unique_ptr<BodyReceiver> receiverFor(const Request& request) = 0;
    virtual void handle(Request request, Respond respond) = 0;

    /// Such a request is answered even when the server is full or stopping.
    virtual bool isHealthCheck(const Request& request) = 0;
    virtual bool needsCredentials(const Request& request) = 0;

    /// How a client is told, over HTTP and on a WebSocket.
    virtual Response refuse(const Refusal& refusal) = 0;
    virtual std::string refuseMessage(const Refusal& refusal) = 0;
    /// For each connection that is timed out.
    virtual void noteStall(Stall stall) = 0;

    /// The headers that every answer to `request` gets.
    virtual Fields commonHeaders(const Request& request) = 0;

    virtual std::optional<std::string> chooseSubprotocol(const Request& request) = 0;
    virtual std::shared_ptr<SocketHandler> openSocket(const Request& request, Socket& socket) = 0;
};

}  // namespace voxcast::net
