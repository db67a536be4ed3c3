#pragma once

#include <optional>

// All use of EGL goes through these classes. Failures throw an Error of kind Device.
namespace voxcast {

/// A headless connection to one device. It is never terminated, because EGL gives every caller the same
/// connection, and Mesa leaks memory when it unloads its driver.
class EglDisplay {
public:
    /// Opens the device that CUDA knows by this number or, given no number, the first device that works. The
    /// calling thread must have no OpenGL context.
    explicit EglDisplay(std::optional<int> cudaDevice);

    [[nodiscard]] void* handle() const { return display_; }

private:
    void* display_ = nullptr;
};

/// An OpenGL 3.3 context without a surface, current on the thread that makes it until that thread
/// destroys it.
class GlContext {
public:
    explicit GlContext(const EglDisplay& display);
    GlContext(const GlContext&) = delete;
    GlContext& operator=(const GlContext&) = delete;
    ~GlContext();

private:
    void* display_;
    void* context_ = nullptr;
};

}  // namespace voxcast
