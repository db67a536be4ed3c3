#pragma once

#include <functional>
#include <stdexcept>

namespace voxcast {

/// A mistake in the arguments or the environment, for which the program exits with status 2.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Returns the command that the arguments and the environment ask for. Throws UsageError.
std::function<void()> parseCommandLine(int argc, const char* const* argv);

}  // namespace voxcast
