#pragma once

#include "net/beast.h"

namespace voxcast::net {

/// Lets a coroutine sleep until other code on its thread has changed something. Wait in a loop that
/// tests for the change.
class Wakeup {
public:
    explicit Wakeup(const asio::any_io_executor& executor)
        : timer_(executor, asio::steady_timer::time_point::max()) {}

    auto wait() { return timer_.async_wait(asio::redirect_error(use_awaitable, cancelled_)); }
    void notify() { timer_.cancel(); }

private:
    asio::steady_timer timer_;
    beast::error_code cancelled_;
};

}  // namespace voxcast::net
