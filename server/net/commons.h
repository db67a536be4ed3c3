#pragma once

#include <fmt/core.h>

#include "net/allowance.h"
#include "net/application.h"
#include "net/rates.h"

namespace voxcast::net {

enum class Phase {
    Serving,
    /// What has been asked may finish.
    Draining,
    /// What has not finished is told so.
    Closing,
};

/// What all of a server's connections share, whichever thread they are on.
struct Commons {
    /// This much is no more than a connection costs anyway, and is never refused.
    static constexpr std::size_t kUncountedBytes = 16 << 10;

    [[nodiscard]] bool holdIncoming(Allowance::Share& share, std::size_t bytes) const {
        return share.resize(bytes > kUncountedBytes ? bytes : 0, limits.incomingBytes());
    }

    /// Posters and backlogs get only half, so that ordinary frames find room beside them.
    [[nodiscard]] bool holdOutgoing(Allowance::Share& share, std::size_t bytes) const {
        constexpr std::size_t kOrdinaryBytes = 4 << 20;
        return share.resize(bytes > kUncountedBytes ? bytes : 0,
                            limits.bufferedBytes / (bytes > kOrdinaryBytes ? 2 : 1));
    }

    [[nodiscard]] Refusal tooManyConnections() const {
        return {503, "connections",
                fmt::format("the server is at its limit of {} connections (--max-connections)",
                            limits.connections)};
    }

    [[nodiscard]] Refusal tooMuchIncoming() const {
        return {503, "incomingBytes",
                fmt::format("large messages together pass the limit of {} bytes (--max-buffered)",
                            limits.incomingBytes())};
    }

    [[nodiscard]] Refusal tooMuchOutgoing() const {
        return {503, "bufferedBytes",
                fmt::format("unread answers pass their share of the limit of {} bytes (--max-buffered)",
                            limits.bufferedBytes)};
    }

    [[nodiscard]] static Refusal tooLong(const char* what) {
        return {413, "messageBytes",
                fmt::format("the {} passes the limit of {} bytes", what, kMaxMessageBytes)};
    }

    [[nodiscard]] std::string tooSlow(const char* what) const {
        return fmt::format("the {} timed out: it must advance by {} bytes every {} s (--timeout)", what,
                           Progress::kStepBytes, limits.timeout.count());
    }

    [[nodiscard]] static Refusal stopping() { return {503, nullptr, "the server is stopping"}; }

    Application* application = nullptr;
    Limits limits;
    std::atomic<Phase> phase = Phase::Serving;
    Allowance connections;
    /// Those past the limit, which stay just long enough to be told, or to ask for the server's health.
    Allowance surplus;
    Allowance sockets;
    /// Requests between their headers and the end of their answer.
    Allowance exchanges;
    Allowance incoming;
    Allowance outgoing;
};

/// For an allowance that only counts.
inline Allowance::Share oneOf(const Allowance& allowance) {
    Allowance::Share share(allowance);
    static_cast<void>(share.resize(1, SIZE_MAX));
    return share;
}

}  // namespace voxcast::net
