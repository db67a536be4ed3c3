#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace voxcast {

enum class BackendChoice { Auto, Cuda, Cpu };
enum class TargetChoice { Auto, Pbo, Device };
enum class EncoderChoice { Auto, Nvjpeg, Turbojpeg };

struct BackendOptions {
    BackendChoice backend = BackendChoice::Auto;
    std::optional<int> device;
    TargetChoice target = TargetChoice::Auto;
    EncoderChoice encoder = EncoderChoice::Auto;
    std::optional<int> lanes;
    std::optional<std::size_t> memory;
};

/// What was chosen, in the words of the protocol's greeting.
struct BackendInfo {
    std::string backend;
    std::string target;
    std::string encoder;
    std::string device;
};

}  // namespace voxcast
