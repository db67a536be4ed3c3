#include "render/backend/cuda/cuda_checks.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/launchers/self_test.h"
#include "kernels/sampling/software_sampler.h"
#include "render/backend/cuda/device.h"
#include "render/backend/cuda/driver_advice.h"
#include "render/backend/cuda/nvjpeg_encoder.h"
#include "render/backend/cuda/shared_pbo.h"
#include "render/backend/gl/draw_pixels.h"
#include "render/backend/gl/egl.h"
#include "render/base/bytes.h"
#include "render/base/error.h"

namespace voxcast {
namespace {

constexpr int kSide = 256;
constexpr std::size_t kPixels = std::size_t{kSide} * kSide;
constexpr std::size_t kBytes = kPixels * 4;

/// `colorAt(x, y)` gives RGBA with red in the low byte.
template <typename ColorAt>
Image paint(const ColorAt& colorAt) {
    Image image(kSide, kSide, 3);
    for (int y = 0; y < kSide; ++y) {
        for (int x = 0; x < kSide; ++x) {
            const std::uint32_t color = colorAt(x, y);
            std::memcpy(image.pixel(x, y), &color, 3);
        }
    }
    return image;
}

Finding checkDevice(std::optional<int> number) {
    std::string detail;
    for (const CudaDevice& device : listCudaDevices()) {
        detail += fmt::format("{}: {}, compute capability {}.{}, {}; ", device.number, device.name,
                              device.major, device.minor, describeBytes(device.memory));
    }
    const int chosen = openCudaDevice(number).number;
    return {detail + fmt::format("a buffer came back right from a kernel on device {}", chosen)};
}

Finding checkSharedMemory() {
    std::vector<std::uint32_t> pixels(kPixels);
    for (std::uint32_t i = 0; i < kPixels; ++i) pixels[i] = kernels::patternPixel(i % kSide, i / kSide);
    const CudaStream stream = makeStream();
    const DeviceMemory from(kBytes);
    const DeviceMemory to(kBytes);
    copyToDevice(from.as<void>(), pixels.data(), kBytes, stream);
    kernels::launchTranspose(from.as<std::uint32_t>(), to.as<std::uint32_t>(), kSide, stream.get());
    checkCuda(cudaGetLastError(), "launching the transpose");
    copyToHost(pixels.data(), to.as<void>(), kBytes, stream);

    Image picture = paint([&](int x, int y) { return pixels[y * kSide + x]; });
    if (std::isfinite(psnr(picture, paint([](int x, int y) { return kernels::patternPixel(y, x); })))) {
        fail(ErrorKind::Device, "a picture transposed through shared memory came back wrong");
    }
    return {"threads exchanged tiles behind a barrier, and the transpose is exact", std::move(picture)};
}

std::vector<float> rotateOnDevice(const std::vector<float>& texels, int side, glm::vec2 cosineAndSine) {
    const CudaStream stream = makeStream();
    const cudaChannelFormatDesc format = cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKindFloat);
    CudaArray array;
    checkCuda(cudaMallocArray(array.out(), &format, side, side), "cudaMallocArray");
    const std::size_t rowBytes = sizeof(float) * side;
    checkCuda(cudaMemcpy2DToArrayAsync(array.get(), 0, 0, texels.data(), rowBytes, rowBytes, side,
                                       cudaMemcpyHostToDevice, stream.get()),
              "cudaMemcpy2DToArrayAsync");
    cudaTextureDesc description{};
    description.addressMode[0] = description.addressMode[1] = cudaAddressModeWrap;
    description.filterMode = cudaFilterModeLinear;
    description.normalizedCoords = 1;
    const CudaTextureObject texture = makeTextureObject(array, description);

    const DeviceMemory output(kBytes);
    kernels::launchRotation(texture.get(), cosineAndSine, output.as<float>(), kSide, stream.get());
    checkCuda(cudaGetLastError(), "launching the rotation");
    std::vector<float> rotated(kPixels);
    copyToHost(rotated.data(), output.as<void>(), kBytes, stream);
    return rotated;
}

Finding checkTexture() {
    constexpr int kTexels = 48;
    // The hardware's filter weights have eight fractional bits.
    constexpr float kTolerance = 2.0F / 256;
    std::vector<float> texels;
    for (int y = 0; y < kTexels; ++y) {
        for (int x = 0; x < kTexels; ++x) {
            texels.push_back((x / 6 + y / 8) % 2 == 0 ? 0.0F : static_cast<float>(x + 2 * y + 16) / 160);
        }
    }
    const glm::vec2 cosineAndSine(std::cos(0.5F), std::sin(0.5F));
    const std::vector<float> rotated = rotateOnDevice(texels, kTexels, cosineAndSine);

    float worst = 0;
    Image picture = paint([&](int x, int y) {
        const glm::vec2 at = kernels::rotatedCoordinate(x, y, kSide, cosineAndSine) * float{kTexels};
        const float expected = kernels::sampleLinear<kernels::Addressing::Wrap>(
            texels.data(), {kTexels, kTexels, 1}, {at, 0.5F});
        const float sampled = rotated[y * kSide + x];
        if (!(std::abs(sampled - expected) <= kTolerance)) {
            fail(ErrorKind::Device, "the texture unit gave {} at pixel {}, {}, and the CPU {}", sampled, x, y,
                 expected);
        }
        worst = std::max(worst, std::abs(sampled - expected));
        return static_cast<std::uint32_t>(std::lround(sampled * 255)) * 0x010101U;
    });
    return {fmt::format("a rotated, wrapped and filtered texture is within {:.4f} of the CPU's", worst),
            std::move(picture)};
}

Finding checkInterop(int device) {
    const EglDisplay display(device);
    const GlContext context(display);
    const CudaStream stream = makeStream();
    SharedPbo pbo(kBytes, stream);
    kernels::launchPattern(reinterpret_cast<std::uint32_t*>(pbo.forCuda()), kSide, stream.get());
    checkCuda(cudaGetLastError(), "launching the pattern");
    Image drawn = drawPixelBuffer(pbo.forOpenGl(), kSide, kSide);
    if (std::isfinite(psnr(drawn, paint(kernels::patternPixel)))) {
        fail(ErrorKind::Device, "OpenGL drew something other than what CUDA wrote into the pixel buffer");
    }
    return {fmt::format("OpenGL ({}) drew exactly what CUDA wrote into a PBO", glRendererName()),
            std::move(drawn)};
}

Finding checkNvjpeg() {
    const Image picture = encoderTestImage();
    const CudaStream stream = makeStream();
    NvjpegEncoder encoder(openNvjpeg(), stream);
    const DeviceMemory pixels(picture.bytes().size());
    copyToDevice(pixels.as<void>(), picture.bytes().data(), picture.bytes().size(), stream);
    return verifyJpeg(encoder.encode(pixels.as<std::uint8_t>(), picture.width(), picture.height(), 85));
}

}  // namespace

std::vector<Check> cudaChecksFor(const BackendOptions& options) {
    constexpr int kCudaMajor = CUDART_VERSION / 1000;
    const std::string faultyDevice =
        "The GPU computes wrongly. Look for Xid errors in dmesg and for ECC errors in 'nvidia-smi -q', "
        "update the driver, or choose another GPU with --device.";
    std::vector<Check> checks{
        {"device", [number = options.device] { return checkDevice(number); },
         fmt::format(
             "'nvidia-smi' must work here and show CUDA {} or later, which takes {}. In a container, install "
             "the NVIDIA Container Toolkit on the host and pass --gpus all (Apptainer: --nv; Kubernetes: "
             "request nvidia.com/gpu). CUDA_VISIBLE_DEVICES must not hide the GPU.",
             kCudaMajor, oldestDriverFor({CUDART_VERSION}))},
        {"shared-memory", checkSharedMemory, faultyDevice, "device"},
        {"texture", checkTexture, faultyDevice, "device"},
    };
    if (options.target != TargetChoice::Device) {
        checks.push_back({"opengl", [device = options.device.value_or(0)] { return checkInterop(device); },
                          "Install libegl1 and libopengl0, and start the container with "
                          "NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics. If 10_nvidia.json is not in "
                          "/usr/share/glvnd/egl_vendor.d, set __EGL_VENDOR_LIBRARY_FILENAMES to its path. A "
                          "MIG instance has no OpenGL: use --target device there.",
                          "device"});
    }
    if (options.encoder != EncoderChoice::Turbojpeg) {
        checks.push_back(
            {"nvjpeg", checkNvjpeg,
             fmt::format("Install the CUDA Toolkit's nvJPEG, with its header when building, and put "
                         "the folder of libnvjpeg.so.{} on LD_LIBRARY_PATH. --encoder turbojpeg does "
                         "without it, more slowly.",
                         kCudaMajor),
             "device"});
    }
    return checks;
}

}  // namespace voxcast
