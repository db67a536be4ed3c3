#pragma once

#include <cstddef>
#include <string>

namespace voxcast {

/// A size for people to read, such as "1.5 GiB".
std::string describeBytes(std::size_t bytes);

}  // namespace voxcast
