#include "api/errors.h"

#include <nlohmann/json.hpp>

#include "api/json.h"
#include "api/metrics.h"
#include "render/log.h"

namespace voxcast {
namespace {

struct Mapping {
    const char* code;
    int status;
};

Mapping mappingOf(ErrorKind kind) {
    switch (kind) {
        case ErrorKind::BadRequest: return {"bad_request", 400};
        case ErrorKind::BadView: return {"bad_view", 400};
        case ErrorKind::Limit: return {"limit", 400};
        case ErrorKind::TooLarge: return {"limit", 413};
        case ErrorKind::Forbidden: return {"forbidden", 403};
        case ErrorKind::Conflict: return {"conflict", 409};
        case ErrorKind::DiskFull: return {"disk_full", 507};
        case ErrorKind::NotFound: return {"not_found", 404};
        case ErrorKind::Unsupported: return {"unsupported", 422};
        case ErrorKind::BadFile: return {"bad_file", 422};
        case ErrorKind::OutOfMemory: return {"out_of_memory", 503};
        case ErrorKind::Cancelled: return {"cancelled", 503};
        case ErrorKind::Device: return {"device", 500};
        case ErrorKind::Internal: break;
    }
    return {"internal", 500};
}

net::Response responseWith(int status, std::string_view code, std::string_view message) {
    return {status,
            {{"Content-Type", "application/json"}},
            toText({{"error", {{"code", code}, {"message", message}}}})};
}

}  // namespace

const char* codeOf(ErrorKind kind) {
    return mappingOf(kind).code;
}

void logIfServerFault(const Error& error) {
    countError(codeOf(error.kind()));
    if (mappingOf(error.kind()).status >= 500 && error.kind() != ErrorKind::Cancelled)
        log::error("{}", error.what());
}

net::Response errorResponse(int status, std::string_view code, std::string_view message) {
    countError(code);
    return responseWith(status, code, message);
}

net::Response errorResponse(const Error& error) {
    logIfServerFault(error);
    return responseWith(mappingOf(error.kind()).status, codeOf(error.kind()), error.what());
}

}  // namespace voxcast
