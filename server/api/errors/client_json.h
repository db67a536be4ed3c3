#pragma once

#include "api/errors/error_reporter.h"

namespace voxcast {

/// Parses a client's text as parseJson() does, and counts a refusal if it is nested too deeply.
Json parseClientJson(std::string_view text, std::string_view what, ErrorReporter& errors);

}  // namespace voxcast
