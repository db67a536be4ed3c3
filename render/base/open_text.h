#pragma once

#include <string_view>

#include "render/base/error.h"

namespace voxcast {

/// Returns the UTF-8 text in `bytes`, which are a whole file or its start, without the byte-order mark that
/// Windows programs add. Throws an Error of `kind` that names `name` if the text is UTF-16.
std::string_view openText(std::string_view bytes, std::string_view name, ErrorKind kind = ErrorKind::BadFile);

/// Returns what openText() would, but gives no text for UTF-16 instead of throwing. It serves to recognise a
/// format, where the bytes may be no text at all.
std::string_view peekText(std::string_view bytes);

}  // namespace voxcast
