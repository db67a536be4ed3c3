#pragma once

#include <string_view>

#include "api/errors/error_counters.h"
#include "api/json/json.h"
#include "net/http.h"
#include "net/limits.h"
#include "render/base/error.h"

namespace voxcast {

/// Words each error for the client that is to get it, and counts it. Faults of the server are logged too,
/// but a client's own mistakes are not. Thread-safe.
class ErrorReporter {
public:
    /// These word an error as an HTTP response.
    net::Response response(int status, std::string_view code, std::string_view message);
    net::Response response(const Error& error);
    net::Response response(const net::Refusal& refusal);

    /// These word an error as a WebSocket message. `id` is that of the client's message that caused it.
    std::string message(const Json& id, const Error& error);
    std::string message(const net::Refusal& refusal);

    /// Counts a refusal under the limit that it names. If all clients share that limit, the first refusal
    /// and ever fewer of the later ones are logged.
    void noteLimitPassed(const net::Refusal& refusal);
    void noteStall(net::Stall stall);

    [[nodiscard]] const ErrorCounters& counters() const { return counters_; }

private:
    /// These count and log an error, and return its code.
    const char* record(const Error& error);
    const char* record(const net::Refusal& refusal);

    ErrorCounters counters_;
};

}  // namespace voxcast
