#pragma once

#include <functional>
#include <stdexcept>

namespace voxcast {

class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The command that the arguments and the environment ask for. Throws UsageError.
std::function<void()> parseCommandLine(int argc, const char* const* argv);

}  // namespace voxcast
