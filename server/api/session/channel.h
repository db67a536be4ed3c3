#pragma once

#include <functional>
#include <memory>

#include "api/errors/error_reporter.h"
#include "net/socket.h"

namespace voxcast {

/// A session's way to its client, and the way back onto the connection's thread for work that was done
/// elsewhere. Use it only on that thread.
class Channel {
public:
    Channel(net::Socket& socket, ErrorReporter& errors) : socket_(socket), errors_(errors) {}
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;

    [[nodiscard]] net::Socket& socket() const { return socket_; }

    void send(const Json& message) { socket_.sendText(toText(message)); }
    /// `id` is that of the client's message that caused the error.
    void sendError(const Json& id, const Error& error) { socket_.sendText(errors_.message(id, error)); }

    /// Returns a callback for any thread, which has `work` run on the connection's thread. The work is
    /// dropped if the channel has been closed or destroyed by then, so it may safely refer to the session's
    /// parts.
    template <typename Argument, typename Work>
    std::function<void(Argument)> onThisThread(Work work) {
        return [open = std::weak_ptr(open_), post = post_,
                work = std::make_shared<Work>(std::move(work))](Argument argument) {
            post([open, work, argument = std::move(argument)]() mutable {
                if (!open.expired()) (*work)(std::move(argument));
            });
        };
    }

    void close() { open_.reset(); }

private:
    struct Open {};

    net::Socket& socket_;
    ErrorReporter& errors_;
    net::Poster post_ = socket_.poster();
    /// Callbacks hold this weakly, and so learn whether the channel is still open.
    std::shared_ptr<Open> open_ = std::make_shared<Open>();
};

}  // namespace voxcast
