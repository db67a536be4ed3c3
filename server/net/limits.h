#pragma once

#include <chrono>
#include <cstddef>
#include <string>

// docs/operations.md states these.
namespace voxcast::net {

/// The most that a request's whole body or a WebSocket message may hold.
inline constexpr std::size_t kMaxMessageBytes = 1 << 20;
inline constexpr std::size_t kMaxHeaderBytes = 32 << 10;

/// Those that an operator may set.
struct Limits {
    std::size_t connections = 16384;
    /// HTTP requests that wait for the disk or the GPU.
    std::size_t requests = 4096;
    /// For each connection.
    std::size_t messagesPerSecond = 20000;
    /// For what all clients together have yet to read.
    std::size_t bufferedBytes = std::size_t{2} << 30U;
    /// Every other time is in proportion to it.
    std::chrono::duration<double> timeout = std::chrono::seconds(60);

    /// For large messages and bodies that have begun to arrive, or wait for their answer.
    [[nodiscard]] std::size_t incomingBytes() const { return bufferedBytes / 16; }
};

/// Why a request or a message was turned away.
struct Refusal {
    /// As HTTP would say it.
    int status = 400;
    /// The name of the limit that was passed, if one was.
    const char* limit = nullptr;
    std::string reason;
};

enum class Stall { NotSending, NotReading, Silent };

}  // namespace voxcast::net
