#include "api/errors/client_json.h"

#include <nlohmann/json.hpp>

namespace voxcast {

Json parseClientJson(std::string_view text, std::string_view what, ErrorReporter& errors) {
    try {
        return parseJson(text, what);
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Limit) errors.noteLimitPassed({400, "jsonDepth", error.what()});
        throw;
    }
}

}  // namespace voxcast
