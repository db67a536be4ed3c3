#include "render/base/open_text.h"

#include "render/base/log.h"

namespace voxcast {
namespace {

bool startsLikeUtf16(std::string_view bytes) {
    return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

}  // namespace

std::string_view openText(std::string_view bytes, std::string_view name, ErrorKind kind) {
    if (startsLikeUtf16(bytes)) fail(kind, "{} is in UTF-16; save it as UTF-8", log::oneLine(name));
    return peekText(bytes);
}

std::string_view peekText(std::string_view bytes) {
    constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
    if (startsLikeUtf16(bytes)) return {};
    return bytes.starts_with(kUtf8Mark) ? bytes.substr(kUtf8Mark.size()) : bytes;
}

}  // namespace voxcast
