#pragma once

#include <memory>

#include "render/backend/cuda/handles.h"
#include "render/image/image.h"

namespace voxcast {

struct Nvjpeg;

/// Opens nvJPEG for the current device. That is slow, so encoders share the result. Throws if the library is
/// missing, or if this build was made without its header.
std::shared_ptr<const Nvjpeg> openNvjpeg();

/// Encodes JPEGs on the current device, for one thread at a time. `stream` must outlive the encoder.
class NvjpegEncoder {
public:
    NvjpegEncoder(const std::shared_ptr<const Nvjpeg>& library, const CudaStream& stream);
    ~NvjpegEncoder();

    /// Encodes packed RGB in device memory, after the work that is already on the stream. That work should be
    /// short, since this call waits without sleeping. A result that fits `pinned` is copied through it, which
    /// is quicker.
    EncodedImage encode(const std::uint8_t* pixels, int width, int height, int quality,
                        std::span<char> pinned = {});

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace voxcast
