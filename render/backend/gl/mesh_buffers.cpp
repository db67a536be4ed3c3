#include "render/backend/gl/mesh_buffers.h"

#include <epoxy/gl.h>

#include <bit>
#include <limits>
#include <span>

#include <glm/common.hpp>

#include "render/base/error.h"

namespace voxcast {
namespace {

GlTexture makeAttachment(glm::ivec2 size, GLint storage, GLenum format, GLenum type) {
    GlTexture texture;
    glGenTextures(1, texture.out());
    glBindTexture(GL_TEXTURE_2D, texture.get());
    for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER}) {
        glTexParameteri(GL_TEXTURE_2D, filter, GL_NEAREST);
    }
    glTexImage2D(GL_TEXTURE_2D, 0, storage, size.x, size.y, 0, format, type, nullptr);
    checkGl("making a framebuffer for meshes");
    return texture;
}

}  // namespace

MeshBuffers::MeshBuffers(const Mesh& mesh) : triangles_(mesh.indices.size() / 3) {
    const auto upload = [&](GlBuffer& buffer, GLenum target, const auto& values) {
        const std::size_t size = std::span(values).size_bytes();
        glGenBuffers(1, buffer.out());
        glBindBuffer(target, buffer.get());
        glBufferData(target, static_cast<GLsizeiptr>(size), values.data(), GL_STATIC_DRAW);
    };
    glGenVertexArrays(1, vertexArray_.out());
    glBindVertexArray(vertexArray_.get());
    for (const GLuint attribute : {0, 1}) {
        upload(buffers_[attribute], GL_ARRAY_BUFFER, attribute == 0 ? mesh.positions : mesh.normals);
        glVertexAttribPointer(attribute, 3, GL_FLOAT, GL_FALSE, sizeof(glm::vec3), nullptr);
        glEnableVertexAttribArray(attribute);
    }
    upload(buffers_[2], GL_ELEMENT_ARRAY_BUFFER, mesh.indices);
    glBindVertexArray(0);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    checkGl("uploading a mesh");
}

void MeshBuffers::draw(std::size_t first, std::size_t end) const {
    glBindVertexArray(vertexArray_.get());
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes offsets as pointers.
    const auto* offset = reinterpret_cast<const void*>(3 * first * sizeof(std::uint32_t));
    glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(3 * (end - first)), GL_UNSIGNED_INT, offset);
}

std::shared_ptr<const MeshBuffers> MeshBufferCache::get(const MeshPtr& mesh) {
    std::shared_ptr<const MeshBuffers>& copy = copies_[mesh];
    if (!copy) copy = std::make_shared<MeshBuffers>(*mesh);
    return copy;
}

bool MeshBufferCache::dropUnowned() {
    return std::erase_if(copies_, [](const auto& entry) { return entry.first.expired(); }) > 0;
}

void PeelingTarget::reserve(glm::ivec2 size) {
    // The target keeps its earlier width and height only up to this area, since room for both a wide tile and
    // a tall tile could take gigabytes.
    constexpr std::int64_t kMostPixels = 4'000'000;
    const glm::ivec2 both = glm::max(size, size_);
    if (both == size_) return;
    if (std::int64_t{both.x} * both.y <= kMostPixels) size = both;

    *this = {};
    color_ = makeAttachment(size, GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT);
    for (const int side : {0, 1}) {
        depths_[side] = makeAttachment(size, GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT);
        glGenFramebuffers(1, framebuffers_[side].out());
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffers_[side].get());
        glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, color_.get(), 0);
        glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, depths_[side].get(), 0);
        if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
            fail(ErrorKind::Device, "OpenGL cannot draw meshes into {} by {} pixels", size.x, size.y);
        }
    }
    size_ = size;
}

void PeelingTarget::begin(int surface) const {
    constexpr GLuint kNoSurface[4] = {std::bit_cast<GLuint>(std::numeric_limits<float>::infinity())};
    constexpr GLfloat kFarthest = 1;
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffers_[surface % 2].get());
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, depths_[1 - surface % 2].get());
    glClearBufferuiv(GL_COLOR, 0, kNoSurface);
    glClearBufferfv(GL_DEPTH, 0, &kFarthest);
}

}  // namespace voxcast
