#pragma once

#include <string_view>

#include "net/http.h"
#include "render/error.h"

// How errors reach clients.
namespace voxcast {

const char* codeOf(ErrorKind kind);

/// A client's own mistakes stay out of the log.
void logIfServerFault(const Error& error);

net::Response errorResponse(int status, std::string_view code, std::string_view message);
net::Response errorResponse(const Error& error);

}  // namespace voxcast
