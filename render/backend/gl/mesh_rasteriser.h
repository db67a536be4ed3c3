#pragma once

#include <chrono>
#include <glm/glm.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "kernels/data/job.h"
#include "render/backend/gl/objects.h"
#include "render/volume/mesh.h"

namespace voxcast {

inline constexpr std::chrono::seconds kLongestMeshPass{10};

struct MeshDraw {
    MeshPtr mesh;
    /// Of the file's own coordinates.
    glm::dmat4 meshToScene{1};
    /// w is opacity.
    glm::vec4 color{1};
};

struct MeshPass {
    std::vector<MeshDraw> draws;
    kernels::Camera camera;
    glm::ivec2 imageSize{};
    kernels::PixelRect rect;
    /// Where in each pixel the ray passes.
    glm::vec2 sampleOffset{0.5F};
    /// How many of each pixel's nearest surfaces to find, up to 4.
    int surfaces = 1;
    /// Two-sided Phong lighting: color * (ambient + key * n.l) + specular * (r.v)^16.
    bool lit = false;
    glm::vec3 towardsLight{};
    glm::vec3 ambient{};
    glm::vec3 key{};
    float specular = 0;
    /// For slices: draw only the lines where meshes cross the plane at this depth, unlit.
    std::optional<float> outlineDepth;
    std::chrono::seconds patience = kLongestMeshPass;
};

/// Its thread's GlContext must be current for as long as it lives.
class MeshRasteriser {
public:
    MeshRasteriser();
    MeshRasteriser(const MeshRasteriser&) = delete;
    MeshRasteriser& operator=(const MeshRasteriser&) = delete;
    ~MeshRasteriser();

    /// Leaves `pass.surfaces` planes of kernels::BackdropPixel in `pixels`, nearest first, each the rows
    /// of `pass.rect` from the top. Depths are in scene units, and colours are not premultiplied.
    /// It waits for the device, since CUDA would do so without any bound. Past `pass.patience` it throws, and
    /// so does each later pass until that one has ended.
    void draw(const MeshPass& pass, const GlBuffer& pixels);

    /// Frees what it keeps of the meshes that nobody owns any more.
    void dropUnowned() noexcept;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace voxcast
