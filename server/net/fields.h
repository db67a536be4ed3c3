#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace voxcast::net {

/// Names with their values, in the order in which a query or a message's headers gave them.
using Fields = std::vector<std::pair<std::string, std::string>>;

/// Returns the value of the first field that has this name.
std::optional<std::string> findField(const Fields& fields, std::string_view name);

/// Returns the parts between separators, without the spaces around them. Empty parts are left out.
std::vector<std::string> splitList(std::string_view text, char separator);

}  // namespace voxcast::net
