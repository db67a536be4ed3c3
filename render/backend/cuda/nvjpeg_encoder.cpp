#include "render/backend/cuda/nvjpeg_encoder.h"

#include <nvjpeg.h>

#include <cstdlib>

#include "render/base/error.h"
#include "render/base/log.h"
#include "render/base/shared_library.h"

namespace voxcast {
namespace {

std::vector<std::string> libraryCandidates() {
    const std::string name = fmt::format("libnvjpeg.so.{}", NVJPEG_VER_MAJOR);
    std::vector<std::string> candidates{name};
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
        if (const char* toolkit = std::getenv(variable)) {
            candidates.push_back(fmt::format("{}/lib64/{}", toolkit, name));
        }
    }
    candidates.push_back("/usr/local/cuda/lib64/" + name);
    return candidates;
}

struct Api {
    SharedLibrary library{libraryCandidates()};
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a member.
#define VOXCAST_LOAD(name) \
    decltype(::nvjpeg##name)* name = library.function<decltype(::nvjpeg##name)>("nvjpeg" #name)
    // NOLINTEND(bugprone-macro-parentheses)
    VOXCAST_LOAD(CreateEx);
    VOXCAST_LOAD(Destroy);
    VOXCAST_LOAD(EncoderStateCreate);
    VOXCAST_LOAD(EncoderStateDestroy);
    VOXCAST_LOAD(EncoderParamsCreate);
    VOXCAST_LOAD(EncoderParamsDestroy);
    VOXCAST_LOAD(EncoderParamsSetQuality);
    VOXCAST_LOAD(EncoderParamsSetSamplingFactors);
    VOXCAST_LOAD(EncodeImage);
    VOXCAST_LOAD(EncodeRetrieveBitstream);
#undef VOXCAST_LOAD
};

const Api& api() {
    static const Api loaded;
    return loaded;
}

void check(nvjpegStatus_t status, const char* call) {
    if (status == NVJPEG_STATUS_SUCCESS) return;
    throw Error(status == NVJPEG_STATUS_ALLOCATOR_FAILURE ? ErrorKind::OutOfMemory : ErrorKind::Device,
                fmt::format("{} failed with nvJPEG status {}", call, static_cast<int>(status)));
}

void report(nvjpegStatus_t status, const char* call) {
    if (status != NVJPEG_STATUS_SUCCESS)
        log::warn("{} failed with nvJPEG status {}", call, static_cast<int>(status));
}

void destroyHandle(nvjpegHandle_t handle) {
    report(api().Destroy(handle), "nvjpegDestroy");
}

void destroyState(nvjpegEncoderState_t state) {
    report(api().EncoderStateDestroy(state), "nvjpegEncoderStateDestroy");
}

void destroyParams(nvjpegEncoderParams_t params) {
    report(api().EncoderParamsDestroy(params), "nvjpegEncoderParamsDestroy");
}

}  // namespace

struct Nvjpeg {
    Owned<nvjpegHandle_t, destroyHandle> handle;
};

std::shared_ptr<const Nvjpeg> openNvjpeg() {
    auto library = std::make_shared<Nvjpeg>();
    // nvJPEG's back end matters only for decoding, and the hybrid one needs no hardware decoder.
    check(
        api().CreateEx(NVJPEG_BACKEND_HYBRID, nullptr, nullptr, NVJPEG_FLAGS_DEFAULT, library->handle.out()),
        "nvjpegCreateEx");
    return library;
}

struct NvjpegEncoder::State {
    std::shared_ptr<const Nvjpeg> library;
    const CudaStream& stream;
    Owned<nvjpegEncoderState_t, destroyState> encoder;
    Owned<nvjpegEncoderParams_t, destroyParams> params;
    int quality = 0;
};

NvjpegEncoder::NvjpegEncoder(const std::shared_ptr<const Nvjpeg>& library, const CudaStream& stream)
    : state_(std::make_unique<State>(State{library, stream})) {
    State& state = *state_;
    check(api().EncoderStateCreate(state.library->handle.get(), state.encoder.out(), stream.get()),
          "nvjpegEncoderStateCreate");
    check(api().EncoderParamsCreate(state.library->handle.get(), state.params.out(), stream.get()),
          "nvjpegEncoderParamsCreate");
    check(api().EncoderParamsSetSamplingFactors(state.params.get(), NVJPEG_CSS_420, stream.get()),
          "nvjpegEncoderParamsSetSamplingFactors");
}

NvjpegEncoder::~NvjpegEncoder() = default;

EncodedImage NvjpegEncoder::encode(const std::uint8_t* pixels, int width, int height, int quality,
                                   std::span<char> pinned) {
    State& state = *state_;
    cudaStream_t stream = state.stream.get();
    if (quality != state.quality) {
        check(api().EncoderParamsSetQuality(state.params.get(), quality, stream),
              "nvjpegEncoderParamsSetQuality");
        state.quality = quality;
    }
    nvjpegImage_t image{};
    image.channel[0] = const_cast<std::uint8_t*>(pixels);
    image.pitch[0] = static_cast<std::size_t>(width) * 3;
    check(api().EncodeImage(state.library->handle.get(), state.encoder.get(), state.params.get(), &image,
                            NVJPEG_INPUT_RGBI, width, height, stream),
          "nvjpegEncodeImage");
    awaitBriefly(state.stream);

    std::size_t size = 0;
    const auto retrieve = [&](char* destination) {
        check(api().EncodeRetrieveBitstream(state.library->handle.get(), state.encoder.get(),
                                            reinterpret_cast<unsigned char*>(destination), &size, stream),
              "nvjpegEncodeRetrieveBitstream");
        if (destination) awaitBriefly(state.stream);
    };
    retrieve(nullptr);
    if (size <= pinned.size()) {
        retrieve(pinned.data());
        return {pinned.data(), size};
    }
    EncodedImage jpeg(size, '\0');
    retrieve(jpeg.data());
    jpeg.resize(size);
    return jpeg;
}

}  // namespace voxcast
