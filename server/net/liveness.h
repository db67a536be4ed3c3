#pragma once

#include <optional>
#include <utility>

#include "net/limits.h"
#include "net/rates.h"

namespace voxcast::net {

/// Tells a WebSocket client that has stalled or died from one that is only slow or asleep. The caller
/// supplies the time.
///
/// A script answers pings only while it reads, so silence alone proves little. Silence counts against a
/// client only if it has frames to read, or if it was answering pings while at rest, as a browser does.
class Liveness {
public:
    /// A script may sleep for this many time-outs.
    static constexpr int kLongestSleep = 60;

    /// The state of the connection at the time of a check.
    struct Traffic {
        std::uint64_t readBytes = 0;
        std::uint64_t deliveredBytes = 0;
        /// A message has begun to arrive.
        bool reading = false;
        /// A message is waiting to be sent.
        bool writing = false;
        /// The server is not reading, so the client cannot be heard.
        bool deaf = false;
    };

    Liveness(std::chrono::duration<double> timeout, Clock::time_point now)
        : timeout_(timeout), heardAt_(now) {
        incoming_.restart(0, now);
        outgoing_.restart(0, now);
        delivery_.restart(0, now);
    }

    /// Notes that a ping is being sent, and returns its payload. The payload tells this ping's pong from late
    /// pongs for earlier pings.
    std::string pinged() {
        restingSincePing_ = true;
        return std::to_string(++pings_);
    }

    void heardPong(std::string_view payload, Clock::time_point now) {
        heardAt_ = now;
        hasFrames_ = false;
        answersPings_ = restingSincePing_ && payload == std::to_string(pings_);
    }

    void heardMessage(Clock::time_point now) {
        heardAt_ = now;
        hasFrames_ = answersPings_ = restingSincePing_ = false;
    }

    /// The text may be the answer that a script was reading for, after which it stops answering pings.
    void sentText() { answersPings_ = restingSincePing_ = false; }

    void sentFrame(Clock::time_point now) {
        if (!std::exchange(hasFrames_, true)) heardAt_ = now;
    }

    /// Returns why the client should be dropped, if it should. Call it many times within one time-out.
    std::optional<Stall> check(const Traffic& traffic, Clock::time_point now) {
        if (!traffic.reading || traffic.deaf) incoming_.restart(traffic.readBytes, now);
        if (incoming_.stalledFor(traffic.readBytes, now) > timeout_) return Stall::NotSending;
        if (!traffic.writing) outgoing_.restart(traffic.deliveredBytes, now);
        if (outgoing_.stalledFor(traffic.deliveredBytes, now) > timeout_) return Stall::NotReading;

        if (traffic.reading || traffic.deaf) heardAt_ = now;
        // A ping waits behind a large frame, so the link's progress stands in for the pong.
        const auto silence = std::min(now - heardAt_, delivery_.stalledFor(traffic.deliveredBytes, now));
        if (silence > timeout_ * (hasFrames_ || answersPings_ ? 1 : kLongestSleep)) return Stall::Silent;
        return std::nullopt;
    }

private:
    std::chrono::duration<double> timeout_;
    Clock::time_point heardAt_;
    Progress incoming_;
    Progress outgoing_;
    Progress delivery_;
    std::uint64_t pings_ = 0;
    bool restingSincePing_ = false;
    bool answersPings_ = false;
    bool hasFrames_ = false;
};

}  // namespace voxcast::net
