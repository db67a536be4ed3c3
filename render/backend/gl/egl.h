#pragma once

#include <optional>

// The only home of EGL. Failures throw an Error of kind Device.
namespace voxcast {

/// A headless connection to one device. It is never ended: EGL gives every caller the same one, and Mesa
/// loses memory when it unloads its driver.
class EglDisplay {
public:
    /// The device that CUDA knows by this number or, without one, the first that starts. Call it on a
    /// thread without a context.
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
