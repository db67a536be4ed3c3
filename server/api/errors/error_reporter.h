#pragma once

#include <string_view>

#include "net/http.h"
#include "net/limits.h"
#include "render/base/error.h"

// How errors reach clients.
namespace voxcast {

const char* codeOf(ErrorKind kind);

/// For each error that a client is sent. All are counted, but its own mistakes stay out of the log.
void recordError(const Error& error);
/// Counts it under the limit that it names, and now and then logs it if that is one on all clients together.
void recordLimitPassed(const net::Refusal& refusal);

net::Response errorResponse(int status, std::string_view code, std::string_view message);
net::Response errorResponse(const Error& error);
net::Response errorResponse(const net::Refusal& refusal);
/// For a WebSocket.
std::string errorMessage(const net::Refusal& refusal);

}  // namespace voxcast
