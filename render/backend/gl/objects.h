#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string>

#include "render/base/owned.h"

// Owners of OpenGL's objects. Their context must be current wherever they are used or destroyed.
namespace voxcast {

/// Throws if any OpenGL call has failed since the last check.
void checkGl(const char* doing);

void deleteGlBuffer(unsigned name);
void deleteGlTexture(unsigned name);
void deleteGlFramebuffer(unsigned name);
void deleteGlVertexArray(unsigned name);
void deleteGlShader(unsigned name);
void deleteGlProgram(unsigned name);
void deleteGlSync(void* sync);

using GlBuffer = Owned<unsigned, deleteGlBuffer>;
using GlTexture = Owned<unsigned, deleteGlTexture>;
using GlFramebuffer = Owned<unsigned, deleteGlFramebuffer>;
using GlVertexArray = Owned<unsigned, deleteGlVertexArray>;
using GlShader = Owned<unsigned, deleteGlShader>;
using GlProgram = Owned<unsigned, deleteGlProgram>;

/// Tells whether the device has carried out the commands that came before place().
class GlFence {
public:
    void place();
    /// Waits for the fence, for at most `patience`. Returns true if it has passed or was never placed.
    [[nodiscard]] bool passedWithin(std::chrono::nanoseconds patience) const;

private:
    Owned<void*, deleteGlSync> sync_;
};

/// Makes a pixel buffer, which is uninitialised unless `contents` is given.
GlBuffer makePixelBuffer(std::size_t bytes, const void* contents = nullptr);
/// Copies the buffer to host memory, once OpenGL has finished drawing into it.
void readPixelBuffer(const GlBuffer& buffer, std::span<std::byte> into);

GlProgram linkProgram(const char* vertexSource, const char* fragmentSource);

/// The name that the driver gives to the current context's device.
std::string glRendererName();

}  // namespace voxcast
