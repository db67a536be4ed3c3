#pragma once

#include <memory>

#include "render/backend/cuda/handles.h"
#include "render/image/image.h"

namespace voxcast {

struct Nvjpeg;

/// For the current device. It is slow, so encoders share one. Throws where the library is missing, or this
/// build was made without its header.
std::shared_ptr<const Nvjpeg> openNvjpeg();

/// Encodes on the current device, for one thread at a time. `stream` must outlive it.
class NvjpegEncoder {
public:
    NvjpegEncoder(const std::shared_ptr<const Nvjpeg>& library, const CudaStream& stream);
    ~NvjpegEncoder();

    /// From packed RGB in device memory, after the work that is on the stream. It waits without sleeping, so
    /// that should be short. A result that fits comes by way of `pinned`, which is quicker.
    EncodedImage encode(const std::uint8_t* pixels, int width, int height, int quality,
                        std::span<char> pinned = {});

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace voxcast
