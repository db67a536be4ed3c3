#pragma once

#include <netinet/tcp.h>

#include <deque>

#include "net/server.h"
#include "net/wakeup.h"

// Included by server.cpp alone, so that Beast's server side is compiled once.
namespace voxcast::net {

/// One reading and one writing coroutine, since Beast allows one of each and queues nothing.
class WebSocketConnection final : public Socket, public std::enable_shared_from_this<WebSocketConnection> {
public:
    explicit WebSocketConnection(Tcp::socket socket)
        : stream_(std::move(socket)),
          timer_(stream_.get_executor()),
          pingTimer_(stream_.get_executor()),
          mayRead_(stream_.get_executor()),
          mayWrite_(stream_.get_executor()) {
        stream_.set_option(websocket::stream_base::timeout{.handshake_timeout = std::chrono::seconds(30),
                                                           .idle_timeout = websocket::stream_base::none()});
        // TCP finds the dead peers. Waiting for pongs would also drop scripts that sleep, and links that
        // are busy with a large frame.
        const unsigned milliseconds = std::chrono::milliseconds(kPeerTimeout).count();
        if (setsockopt(stream_.next_layer().native_handle(), IPPROTO_TCP, TCP_USER_TIMEOUT, &milliseconds,
                       sizeof(milliseconds)) != 0) {
            throw std::system_error(errno, std::generic_category(), "setting TCP_USER_TIMEOUT");
        }
        stream_.auto_fragment(false);
        // The limit is applied in readMessages, where the client can be told.
        stream_.read_message_max(0);
    }

    awaitable<void> run(const http::request<http::string_body>& upgrade, const Request& request,
                        Application& application) {
        stream_.set_option(websocket::stream_base::decorator(
            [protocol = application.chooseSubprotocol(request)](websocket::response_type& response) {
                response.set(http::field::server, "voxcast");
                if (protocol) response.set(http::field::sec_websocket_protocol, *protocol);
            }));
        co_await stream_.async_accept(upgrade, use_awaitable);

        handler_ = application.openSocket(request, *this);
        asio::co_spawn(stream_.get_executor(), writeMessages(shared_from_this()), asio::detached);
        asio::co_spawn(stream_.get_executor(), sendPings(shared_from_this()), asio::detached);
        std::exception_ptr failure;
        try {
            co_await readMessages();
        } catch (...) {
            failure = std::current_exception();
        }
        close();
        std::exchange(handler_, nullptr)->onClosed();
        if (failure) std::rethrow_exception(failure);
    }

    void sendText(std::string text) override { enqueue({.head = std::move(text), .isText = true}); }

    void sendBinary(std::string head, std::string body) override {
        enqueue({.head = std::move(head), .body = std::move(body)});
    }

    void setPaused(bool paused) override {
        paused_ = paused;
        if (!paused) mayRead_.notify();
    }

    void wakeAt(Clock::time_point time) override {
        timer_.expires_at(time);
        timer_.async_wait([weak = weak_from_this()](beast::error_code cancelled) {
            const auto self = weak.lock();
            if (!cancelled && self && self->handler_) self->handler_->onTimer();
        });
    }

    [[nodiscard]] Clock::time_point now() const override { return Clock::now(); }

    [[nodiscard]] Poster poster() override {
        return [executor = stream_.get_executor()](std::function<void()> work) {
            asio::post(executor, std::move(work));
        };
    }

private:
    /// Past this much unsent, the client's messages wait, so one that never reads cannot pile up answers.
    static constexpr std::size_t kMaxBacklogBytes = 8 << 20;

    /// Well inside the minute at which proxies give up on a quiet connection.
    static constexpr std::chrono::seconds kPingInterval{25};
    /// How long a peer may leave what was sent, a ping too, unacknowledged or without room.
    static constexpr std::chrono::seconds kPeerTimeout{60};

    struct Message {
        std::string head;
        std::string body;
        bool isText = false;
    };

    awaitable<void> readMessages() {
        beast::flat_buffer buffer;
        while (true) {
            while (!closed_ && (paused_ || backlogBytes_ > kMaxBacklogBytes)) co_await mayRead_.wait();
            if (closed_) break;
            // The handler gets one byte more than the limit of a message that is too long.
            do {
                const std::size_t kept = buffer.size();
                if (kept > kMaxMessageBytes) {
                    co_await stream_.async_read_some(buffer.prepare(65536), use_awaitable);
                } else {
                    co_await stream_.async_read_some(buffer, kMaxMessageBytes + 1 - kept, use_awaitable);
                }
            } while (!stream_.is_message_done());
            handler_->onMessage({static_cast<const char*>(buffer.data().data()), buffer.size()},
                                stream_.got_text());
            buffer.clear();
            if (buffer.capacity() > 65536) buffer.shrink_to_fit();
        }
    }

    static awaitable<void> writeMessages(std::shared_ptr<WebSocketConnection> self) {
        while (!self->closed_) {
            if (self->outbox_.empty()) {
                co_await self->mayWrite_.wait();
                continue;
            }
            const Message& message = self->outbox_.front();
            const std::array parts{asio::buffer(message.head), asio::buffer(message.body)};
            self->stream_.text(message.isText);
            beast::error_code error;
            co_await self->stream_.async_write(parts, asio::redirect_error(use_awaitable, error));
            self->backlogBytes_ -= asio::buffer_size(parts);
            self->outbox_.pop_front();
            self->mayRead_.notify();
            // After a closing handshake has begun, the reader finishes it.
            if (error && self->stream_.is_open()) self->close();
        }
    }

    static awaitable<void> sendPings(std::shared_ptr<WebSocketConnection> self) {
        const websocket::ping_data nothing;
        beast::error_code error;
        while (!error && !self->closed_) {
            self->pingTimer_.expires_after(kPingInterval);
            co_await self->pingTimer_.async_wait(asio::redirect_error(use_awaitable, error));
            if (!error)
                co_await self->stream_.async_ping(nothing, asio::redirect_error(use_awaitable, error));
        }
    }

    void enqueue(Message message) {
        backlogBytes_ += message.head.size() + message.body.size();
        outbox_.push_back(std::move(message));
        mayWrite_.notify();
    }

    void close() {
        closed_ = true;
        beast::close_socket(stream_.next_layer());
        timer_.cancel();
        pingTimer_.cancel();
        mayRead_.notify();
        mayWrite_.notify();
    }

    websocket::stream<Tcp::socket> stream_;
    asio::steady_timer timer_;
    asio::steady_timer pingTimer_;
    Wakeup mayRead_;
    Wakeup mayWrite_;
    std::shared_ptr<SocketHandler> handler_;
    std::deque<Message> outbox_;
    std::size_t backlogBytes_ = 0;
    bool paused_ = false;
    bool closed_ = false;
};

}  // namespace voxcast::net
