#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace voxcast {

using Json = nlohmann::json;

inline constexpr int kMaxJsonDepth = 32;

/// Throws an Error whose message starts with `what`, such as "the message". Its kind is Limit for text that
/// is nested too deeply, and otherwise BadRequest.
Json parseJson(std::string_view bytes, std::string_view what);

/// Replaces bytes that are not UTF-8, as in some file names. A negative indent gives one line.
std::string toText(const Json& json, int indent = -1);

}  // namespace voxcast
