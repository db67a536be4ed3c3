#pragma once

#include "net/application.h"
#include "net/wakeup.h"

namespace voxcast::net {

/// What the application will say from another thread.
class Pending : public std::enable_shared_from_this<Pending> {
public:
    explicit Pending(const asio::any_io_executor& executor) : executor_(executor), wakeup_(executor) {}

    /// `held` lasts as long as the application's work, even if the connection does not.
    Proceed expect(std::shared_ptr<void> held = nullptr) {
        open_ = true;
        return [weak = weak_from_this(), executor = executor_, turn = ++turn_,
                held = std::move(held)](std::optional<Response> said) {
            asio::post(executor, [weak, turn, said = std::move(said)]() mutable {
                if (const auto self = weak.lock(); self && self->turn_ == turn) self->settle(std::move(said));
            });
        };
    }

    [[nodiscard]] bool isOpen() const { return open_; }

    /// Speaks for the application, unless it has spoken.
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
    std::uint64_t turn_ = 0;
    bool open_ = false;
    std::optional<Response> said_;
};

}  // namespace voxcast::net
