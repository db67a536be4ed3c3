#include "api/json/json.h"

#include <nlohmann/json.hpp>

#include "render/base/error.h"
#include "render/base/open_text.h"

namespace voxcast {
namespace {

/// Refuses deep nesting, because copying and writing a document recurse. The parser's own callback could
/// check this, but takes quadratic time on long arrays.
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

Json parseJson(std::string_view bytes, std::string_view what) {
    const std::string_view text = openText(bytes, what, ErrorKind::BadRequest);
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
