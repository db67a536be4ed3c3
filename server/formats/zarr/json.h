#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "formats/storage/source.h"

/// Access to Zarr's metadata that does not throw where a value has the wrong type.
namespace voxcast::zarr {

using Json = nlohmann::json;

/// Throws, in the name of `source`, unless `document` is an object of bounded depth.
Json parseObject(const Source& source, std::string_view document);

/// Null unless `object` is one and has `key`.
const Json& member(const Json& object, const char* key);

/// Empty unless `value` is an array.
const Json::array_t& elements(const Json& value);

/// Empty unless `value` is a string.
std::string stringOf(const Json& value);

}  // namespace voxcast::zarr
