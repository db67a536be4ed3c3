#include "api/json/json.h"

#include <nlohmann/json.hpp>

#include "render/base/error.h"

namespace voxcast {
namespace {

/// Copying and writing a document recurse. The parser's own callback could do this, but takes
/// quadratic time on long arrays.
void requireShallow(std::string_view text, std::string_view what) {
    int depth = 0;
    bool inString = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char character = text[i];
        if (character == '"') {
            inString = !inString;
        } else if (inString) {
            if (character == '\\') ++i;
        } else if (character == ']' || character == '}') {
            --depth;
        } else if ((character == '[' || character == '{') && ++depth > kMaxJsonDepth) {
            fail(ErrorKind::Limit, "{} passes the limit of {} levels of nesting", what, kMaxJsonDepth);
        }
    }
}

}  // namespace

Json parseJson(std::string_view text, std::string_view what) {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
        fail(ErrorKind::BadRequest, "{} is in UTF-16; save it as UTF-8", what);
    }
    requireShallow(text, what);
    try {
        return Json::parse(text);
    } catch (const Json::exception& error) {
        const std::string_view reason = error.what();
        fail(ErrorKind::BadRequest, "{} is not valid JSON: {}", what,
             reason.substr(reason.find("] ") + 2, 200));
    }
}

std::string toText(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace voxcast
