#include "render/backend/gl/egl.h"

#include <epoxy/egl.h>

#include <mutex>
#include <vector>

#include "render/base/error.h"
#include "render/base/log.h"
#include "render/base/shared_library.h"

namespace voxcast {
namespace {

std::string lastErrorName() {
    constexpr const char* kNames[] = {"EGL_SUCCESS",       "EGL_NOT_INITIALIZED",     "EGL_BAD_ACCESS",
                                      "EGL_BAD_ALLOC",     "EGL_BAD_ATTRIBUTE",       "EGL_BAD_CONFIG",
                                      "EGL_BAD_CONTEXT",   "EGL_BAD_CURRENT_SURFACE", "EGL_BAD_DISPLAY",
                                      "EGL_BAD_MATCH",     "EGL_BAD_NATIVE_PIXMAP",   "EGL_BAD_NATIVE_WINDOW",
                                      "EGL_BAD_PARAMETER", "EGL_BAD_SURFACE",         "EGL_CONTEXT_LOST"};
    const EGLint code = eglGetError();
    if (code >= EGL_SUCCESS && code <= EGL_CONTEXT_LOST) return kNames[code - EGL_SUCCESS];
    return fmt::format("EGL error {:#x}", code);
}

void checkEgl(bool succeeded, const char* call) {
    if (!succeeded) fail(ErrorKind::Device, "{} failed with {}", call, lastErrorName());
}

void reportEgl(bool succeeded, const char* call) {
    if (!succeeded) log::warn("{} failed with {}", call, lastErrorName());
}

/// libepoxy aborts when a library or a function is missing, so this checks for them before it calls libepoxy.
std::vector<EGLDeviceEXT> listDevices() {
    const SharedLibrary egl({"libEGL.so.1"});
    const SharedLibrary openGl({"libOpenGL.so.0", "libGL.so.1"});
    const auto queryString = egl.function<const char*(EGLDisplay, EGLint)>("eglQueryString");
    const char* extensions = queryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    if (!extensions || !epoxy_extension_in_string(extensions, "EGL_EXT_platform_device")) {
        fail(ErrorKind::Device, "EGL has no driver that works without a display");
    }
    EGLint count = 0;
    checkEgl(eglQueryDevicesEXT(0, nullptr, &count), "eglQueryDevicesEXT");
    std::vector<EGLDeviceEXT> devices(count);
    if (count > 0) checkEgl(eglQueryDevicesEXT(count, devices.data(), &count), "eglQueryDevicesEXT");
    devices.resize(count);
    return devices;
}

bool isCudaDevice(EGLDeviceEXT device, int cudaDevice) {
    const char* extensions = eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
    EGLAttrib number = -1;
    return extensions && epoxy_extension_in_string(extensions, "EGL_NV_device_cuda") &&
           eglQueryDeviceAttribEXT(device, EGL_CUDA_DEVICE_NV, &number) && number == cudaDevice;
}

}  // namespace

EglDisplay::EglDisplay(std::optional<int> cudaDevice) {
    static std::mutex opening;
    const std::lock_guard lock(opening);
    const std::vector<EGLDeviceEXT> devices = listDevices();
    std::string reason =
        cudaDevice ? fmt::format("none of EGL's {} devices is CUDA device {}", devices.size(), *cudaDevice)
                   : "EGL has no devices";
    for (EGLDeviceEXT device : devices) {
        if (cudaDevice && !isCudaDevice(device, *cudaDevice)) continue;
        display_ = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
        if (display_ != EGL_NO_DISPLAY && eglInitialize(display_, nullptr, nullptr)) return;
        reason = "opening the EGL device failed with " + lastErrorName();
    }
    throw Error(ErrorKind::Device, reason);
}

GlContext::GlContext(const EglDisplay& display) : display_(display.handle()) {
    checkEgl(eglBindAPI(EGL_OPENGL_API), "eglBindAPI");
    constexpr EGLint kConfig[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                                  EGL_NONE};
    EGLConfig config = nullptr;
    EGLint configs = 0;
    checkEgl(eglChooseConfig(display_, kConfig, &config, 1, &configs), "eglChooseConfig");
    if (configs == 0) fail(ErrorKind::Device, "the EGL device offers no OpenGL");

    constexpr EGLint kVersion[] = {EGL_CONTEXT_MAJOR_VERSION,
                                   3,
                                   EGL_CONTEXT_MINOR_VERSION,
                                   3,
                                   EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                   EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                   EGL_NONE};
    context_ = eglCreateContext(display_, config, EGL_NO_CONTEXT, kVersion);
    checkEgl(context_ != EGL_NO_CONTEXT, "eglCreateContext");
    if (!eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_)) {
        const std::string reason = lastErrorName();
        reportEgl(eglDestroyContext(display_, context_), "eglDestroyContext");
        fail(ErrorKind::Device, "eglMakeCurrent failed with {}", reason);
    }
}

GlContext::~GlContext() {
    reportEgl(eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT), "eglMakeCurrent");
    reportEgl(eglDestroyContext(display_, context_), "eglDestroyContext");
    reportEgl(eglReleaseThread(), "eglReleaseThread");
}

}  // namespace voxcast
