#include "render/backend/gl/objects.h"

#include <epoxy/gl.h>

#include <array>

#include "render/base/error.h"
#include "render/base/log.h"

namespace voxcast {
namespace {

void reportGl(const char* call) {
    if (const GLenum code = glGetError(); code != GL_NO_ERROR) {
        log::warn("{} failed with OpenGL error {:#x}", call, code);
    }
}

GlShader compileShader(GLenum stage, const char* source) {
    GlShader shader(glCreateShader(stage));
    glShaderSource(shader.get(), 1, &source, nullptr);
    glCompileShader(shader.get());
    GLint compiled = GL_FALSE;
    glGetShaderiv(shader.get(), GL_COMPILE_STATUS, &compiled);
    checkGl("compiling a shader");
    if (!compiled) {
        std::array<char, 1024> report{};
        glGetShaderInfoLog(shader.get(), report.size(), nullptr, report.data());
        fail(ErrorKind::Device, "a shader did not compile: {}", report.data());
    }
    return shader;
}

}  // namespace

void checkGl(const char* doing) {
    const GLenum code = glGetError();
    if (code == GL_NO_ERROR) return;
    if (code == GL_OUT_OF_MEMORY) fail(ErrorKind::OutOfMemory, "OpenGL ran out of memory while {}", doing);
    fail(ErrorKind::Device, "OpenGL error {:#x} while {}", code, doing);
}

void deleteGlBuffer(unsigned name) {
    glDeleteBuffers(1, &name);
    reportGl("glDeleteBuffers");
}

void deleteGlTexture(unsigned name) {
    glDeleteTextures(1, &name);
    reportGl("glDeleteTextures");
}

void deleteGlFramebuffer(unsigned name) {
    glDeleteFramebuffers(1, &name);
    reportGl("glDeleteFramebuffers");
}

void deleteGlVertexArray(unsigned name) {
    glDeleteVertexArrays(1, &name);
    reportGl("glDeleteVertexArrays");
}

void deleteGlShader(unsigned name) {
    glDeleteShader(name);
    reportGl("glDeleteShader");
}

void deleteGlProgram(unsigned name) {
    glDeleteProgram(name);
    reportGl("glDeleteProgram");
}

void deleteGlSync(void* sync) {
    glDeleteSync(static_cast<GLsync>(sync));
    reportGl("glDeleteSync");
}

void GlFence::place() {
    sync_ = decltype(sync_)(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
    glFlush();
}

bool GlFence::passedWithin(std::chrono::nanoseconds patience) const {
    if (!sync_.get()) return true;
    const GLenum status = glClientWaitSync(static_cast<GLsync>(sync_.get()), 0, patience.count());
    checkGl("waiting for the device");
    return status != GL_TIMEOUT_EXPIRED;
}

GlBuffer makePixelBuffer(std::size_t bytes, const void* contents) {
    GlBuffer buffer;
    glGenBuffers(1, buffer.out());
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer.get());
    glBufferData(GL_PIXEL_UNPACK_BUFFER, static_cast<GLsizeiptr>(bytes), contents, GL_DYNAMIC_COPY);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    checkGl("making a pixel buffer");
    return buffer;
}

void readPixelBuffer(const GlBuffer& buffer, std::span<std::byte> into) {
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer.get());
    glGetBufferSubData(GL_PIXEL_PACK_BUFFER, 0, static_cast<GLsizeiptr>(into.size()), into.data());
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    checkGl("reading a pixel buffer");
}

GlProgram linkProgram(const char* vertexSource, const char* fragmentSource) {
    const GlShader vertex = compileShader(GL_VERTEX_SHADER, vertexSource);
    const GlShader fragment = compileShader(GL_FRAGMENT_SHADER, fragmentSource);
    GlProgram program(glCreateProgram());
    glAttachShader(program.get(), vertex.get());
    glAttachShader(program.get(), fragment.get());
    glLinkProgram(program.get());
    GLint linked = GL_FALSE;
    glGetProgramiv(program.get(), GL_LINK_STATUS, &linked);
    checkGl("linking a program");
    if (!linked) {
        std::array<char, 1024> report{};
        glGetProgramInfoLog(program.get(), report.size(), nullptr, report.data());
        fail(ErrorKind::Device, "a program did not link: {}", report.data());
    }
    return program;
}

std::string glRendererName() {
    const GLubyte* name = glGetString(GL_RENDERER);
    checkGl("asking for the renderer's name");
    return reinterpret_cast<const char*>(name);
}

}  // namespace voxcast
