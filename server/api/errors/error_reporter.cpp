#include "api/errors/error_reporter.h"

#include <bit>

#include <nlohmann/json.hpp>

#include "api/json/json.h"
#include "api/services/metrics.h"
#include "render/base/log.h"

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

/// Returns its code.
const char* record(const net::Refusal& refusal) {
    const char* code = refusal.limit ? "limit" : "bad_request";
    if (refusal.status == 408) code = "timeout";
    if (refusal.status == 503 && !refusal.limit) code = "unavailable";
    countError(code);
    if (refusal.limit) recordLimitPassed(refusal);
    return code;
}

}  // namespace

const char* codeOf(ErrorKind kind) {
    return mappingOf(kind).code;
}

void recordError(const Error& error) {
    countError(codeOf(error.kind()));
    if (mappingOf(error.kind()).status >= 500 && error.kind() != ErrorKind::Cancelled)
        log::error("{}", error.what());
}

void recordLimitPassed(const net::Refusal& refusal) {
    // A limit on all clients together is the operator's business, but must not fill the log.
    if (std::has_single_bit(countRefusal(refusal.limit)) && refusal.status == 503)
        log::warn("{}", refusal.reason);
}

net::Response errorResponse(int status, std::string_view code, std::string_view message) {
    countError(code);
    return responseWith(status, code, message);
}

net::Response errorResponse(const Error& error) {
    recordError(error);
    return responseWith(mappingOf(error.kind()).status, codeOf(error.kind()), error.what());
}

net::Response errorResponse(const net::Refusal& refusal) {
    net::Response response = responseWith(refusal.status, record(refusal), refusal.reason);
    if (refusal.status == 503) response.headers.emplace_back("Retry-After", "1");
    return response;
}

std::string errorMessage(const net::Refusal& refusal) {
    return toText(
        {{"type", "error"}, {"id", nullptr}, {"code", record(refusal)}, {"message", refusal.reason}});
}

}  // namespace voxcast
