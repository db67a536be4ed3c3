#pragma once

#include "net/application.h"
#include "net/wakeup.h"

namespace voxcast::net {

/// Lets a connection's coroutine wait for an answer that the application gives on another thread.
class Pending : public std::enable_shared_from_this<Pending> {
public:
    explicit Pending(const asio::any_io_executor& executor) : executor_(executor), wakeup_(executor) {}

    /// Returns the callback for the application's next answer. The callback keeps `held` alive, even after
    /// the connection has gone.
    Proceed expect(std::shared_ptr<void> held = nullptr) {
        open_ = true;
        return [weak = weak_from_this(), executor = executor_, number = ++expected_,
                held = std::move(held)](std::optional<Response> said) {
            asio::post(executor, [weak, number, said = std::move(said)]() mutable {
                if (const auto self = weak.lock(); self && self->expected_ == number)
                    self->settle(std::move(said));
            });
        };
    }

    [[nodiscard]] bool isOpen() const { return open_; }

    /// Ends the wait with this answer, unless an answer has already been given.
    void settle(std::optional<Response> said) {
        if (!std::exchange(open_, false)) return;
        said_ = std::move(said);
        wakeup_.notify();
    }

    awaitable<std::optional<Response>> wait() {
        while (open_) co_await wakeup_.wait();
        co_return std::exchange(said_, std::nullopt);
    }

private:
    asio::any_io_executor executor_;
    Wakeup wakeup_;
    /// The number of the latest expect(). An answer to an earlier one is ignored.
    std::uint64_t expected_ = 0;
    bool open_ = false;
    std::optional<Response> said_;
};

}  // namespace voxcast::net
