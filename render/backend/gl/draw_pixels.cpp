#include "render/backend/gl/draw_pixels.h"

#include <epoxy/gl.h>

#include "render/base/error.h"

namespace voxcast {
namespace {

constexpr const char* kCoverViewport = R"(#version 330 core
out vec2 at;
void main() {
    at = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(2.0 * at - 1.0, 0.0, 1.0);
})";

constexpr const char* kCopyTexture = R"(#version 330 core
uniform sampler2D source;
in vec2 at;
out vec4 color;
void main() { color = texture(source, at); })";

/// Makes a texture and leaves it bound. Its texels come from `pixelBuffer`, unless that is 0.
GlTexture makeTexture(int width, int height, GLuint pixelBuffer) {
    GlTexture texture;
    glGenTextures(1, texture.out());
    glBindTexture(GL_TEXTURE_2D, texture.get());
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, pixelBuffer);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    checkGl("making a texture");
    return texture;
}

}  // namespace

Image drawPixelBuffer(const GlBuffer& pixels, int width, int height) {
    const GlTexture canvas = makeTexture(width, height, 0);
    GlFramebuffer framebuffer;
    glGenFramebuffers(1, framebuffer.out());
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.get());
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, canvas.get(), 0);
    if (const GLenum status = glCheckFramebufferStatus(GL_FRAMEBUFFER); status != GL_FRAMEBUFFER_COMPLETE) {
        fail(ErrorKind::Device, "OpenGL's framebuffer is incomplete ({:#x})", status);
    }

    const GlTexture source = makeTexture(width, height, pixels.get());
    const GlProgram program = linkProgram(kCoverViewport, kCopyTexture);
    GlVertexArray vertices;
    glGenVertexArrays(1, vertices.out());
    glBindVertexArray(vertices.get());
    glUseProgram(program.get());
    glViewport(0, 0, width, height);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glUseProgram(0);

    Image image(width, height, 3);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, image.bytes().data());
    checkGl("drawing a pixel buffer");
    return image;
}

}  // namespace voxcast
