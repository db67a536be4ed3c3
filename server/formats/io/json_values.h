#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "formats/storage/source.h"

/// These functions read a file's JSON without throwing where a value has the wrong type.
namespace voxcast::json_values {

using Json = nlohmann::json;

/// Parses a document. Throws, in the name of `source`, unless it is an object of bounded depth.
Json parseObject(const Source& source, std::string_view document);

/// Returns the member `key`, or null if `object` is not an object or lacks it.
const Json& member(const Json& object, const char* key);

/// Returns the elements of an array, or none if `value` is not an array.
const Json::array_t& elements(const Json& value);

/// Returns the text of a string, which is empty if `value` is not a string.
std::string stringOf(const Json& value);

/// Returns a number, or nothing if `value` is none. A list of one number counts too.
std::optional<double> numberOf(const Json& value);

/// Returns the elements of an array, or none unless they are all numbers.
std::vector<double> numbersOf(const Json& value);

}  // namespace voxcast::json_values
