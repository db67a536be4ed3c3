#pragma once

#include <array>
#include <map>
#include <memory>

#include <glm/vec2.hpp>

#include "render/backend/gl/objects.h"
#include "render/volume/mesh.h"

// What the mesh rasteriser keeps on the device from one pass to the next.
namespace voxcast {

/// A mesh's triangles, with positions as attribute 0 and normals as attribute 1.
class MeshBuffers {
public:
    explicit MeshBuffers(const Mesh& mesh);

    [[nodiscard]] std::size_t triangles() const { return triangles_; }

    /// Draws the triangles from `first` up to but not including `end`.
    void draw(std::size_t first, std::size_t end) const;

private:
    GlVertexArray vertexArray_;
    std::array<GlBuffer, 3> buffers_;
    std::size_t triangles_;
};

/// Keeps OpenGL's copy of each mesh that was drawn. It does not keep the meshes themselves alive.
class MeshBufferCache {
public:
    std::shared_ptr<const MeshBuffers> get(const MeshPtr& mesh);

    /// Frees the copies of meshes that no longer exist, and returns whether there were any.
    bool dropUnowned();

private:
    std::map<std::weak_ptr<const Mesh>, std::shared_ptr<const MeshBuffers>, std::owner_less<>> copies_;
};

/// A framebuffer of kernels::BackdropPixel for depth peeling. Its two depth textures alternate: one is drawn
/// into while the other holds the previous surface.
class PeelingTarget {
public:
    /// Makes the target at least this large.
    void reserve(glm::ivec2 size);

    /// Binds and clears the target for one surface, and binds the previous surface's depths as texture 0.
    void begin(int surface) const;

private:
    glm::ivec2 size_{};
    GlTexture color_;
    std::array<GlTexture, 2> depths_;
    std::array<GlFramebuffer, 2> framebuffers_;
};

}  // namespace voxcast
