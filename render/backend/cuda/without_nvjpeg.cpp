// Takes the place of nvjpeg_encoder.cpp where the toolkit has no nvjpeg.h.
#include "render/backend/cuda/nvjpeg_encoder.h"
#include "render/base/error.h"

namespace voxcast {
namespace {

[[noreturn]] void failWithoutNvjpeg() {
    fail(ErrorKind::Device, "this build was made without nvJPEG's header");
}

}  // namespace

struct NvjpegEncoder::State {};

std::shared_ptr<const Nvjpeg> openNvjpeg() {
    failWithoutNvjpeg();
}

NvjpegEncoder::NvjpegEncoder(const std::shared_ptr<const Nvjpeg>& /*library*/, const CudaStream& /*stream*/) {
    failWithoutNvjpeg();
}

NvjpegEncoder::~NvjpegEncoder() = default;

EncodedImage NvjpegEncoder::encode(const std::uint8_t* /*pixels*/, int /*width*/, int /*height*/,
                                   int /*quality*/, std::span<char> /*pinned*/) {
    failWithoutNvjpeg();
}

}  // namespace voxcast
