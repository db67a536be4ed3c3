#pragma once

#include "kernels/data/layer.h"

// What one launch of the ray caster is given. Scene space is world space moved to the volumes' centre
// and scaled so that a step is 1: floats then serve nanometres and kilometres alike.
namespace voxcast::kernels {

inline constexpr int kMaxLayers = 8;
/// A crop box, six clip planes and a slab.
inline constexpr int kMaxCuts = 14;
inline constexpr int kMaxSurfaces = 4;

enum class Method : std::uint8_t { Composite, Isosurface, Extreme, Average, Slice };

struct Camera {
    glm::vec3 position{};
    glm::vec3 forward{};
    /// From the picture's centre to its right and top edges: a unit ahead, or in the camera's own
    /// plane if it is orthographic.
    glm::vec3 right{};
    glm::vec3 up{};
    bool orthographic = false;
};

/// Keeps the points p with dot(normal, p) >= offset. The normal has length 1.
struct Cut {
    glm::vec3 normal{};
    float offset = 0;
};

/// A distant disc and an even surround. Each is given as the brightness of white matter that faces it.
struct Light {
    glm::vec3 towards{};
    /// The tangent of the disc's angular radius.
    float spread = 0;
    glm::vec3 key{};
    glm::vec3 ambient{};
    float specular = 0;
    int bounces = 0;
};

/// The optical depth across each cell of a grid along the scene's axes, and of coarser copies. Each level
/// has a border of clear cells.
struct OcclusionGrid {
    static constexpr int kLevels = 6;

    const float* depths = nullptr;
    /// Of the finest level, without its border.
    glm::ivec3 cells{};
    glm::vec3 corner{};
    float cellSide = 1;
    /// Where each level starts in `depths`, and then their end.
    int starts[kLevels + 1] = {};

    /// With the border.
    [[nodiscard]] VOXCAST_HD glm::ivec3 sizeOf(int level) const {
        return {((cells.x - 1) >> level) + 3, ((cells.y - 1) >> level) + 3, ((cells.z - 1) >> level) + 3};
    }
};

/// Counted from the picture's top left corner.
struct PixelRect {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;
};

/// Which of a pixel's rays to draw. Where the total is 1, that ray passes through the pixel's centre.
struct SampleRange {
    int first = 0;
    int count = 1;
    int total = 1;
};

/// Where a pixel's ray meets a mesh.
struct BackdropPixel {
    /// Along the camera's axis; infinite where there is no surface.
    float depth = kInfinity;
    std::uint8_t color[4] = {};
};

/// Of a pixel's samples so far: premultiplied colour, and transmittance.
struct alignas(16) PixelSum {
    float red;
    float green;
    float blue;
    float transmittance;
};

enum class Output : std::uint8_t {
    /// The rows of `rect`, packed, from the top.
    Rgb,
    Rgba,
    /// A float for each pixel: how far along its ray lies what it shows, or infinity.
    Depth,
    /// Only the sums are wanted.
    None,
};

struct Job {
    Layer layers[kMaxLayers];
    int layerCount = 0;
    Method method = Method::Composite;
    /// Whether layers in one place add their colours, as those of an RGB volume do.
    bool addsColors = false;
    Camera camera;

    Cut cuts[kMaxCuts];
    int cutCount = 0;
    /// How far behind a cut or a face of the volume matter is lit as that plane. This fades over as far
    /// again.
    float faceDepth = 1;
    /// Of a slice, along the camera's axis.
    float sliceDepth = 0;
    /// What a slice shows past a volume, unless it is bounded.
    Addressing outside = Addressing::Clamp;
    bool bounded = true;

    bool lit = false;
    /// Whether light is summed linearly and then tone mapped.
    bool filmic = false;
    bool pathTraced = false;
    Light light;
    /// Without depths, nothing casts a shadow on lit matter.
    OcclusionGrid occlusion;
    /// The typical side of a voxel.
    float voxelSide = 1;

    float minTransmittance = 0;
    float brightness = 1;
    glm::vec4 background{0, 0, 0, 1};

    glm::ivec2 imageSize{};
    PixelRect rect;
    SampleRange samples;
    /// `surfaces` planes, the nearest first, with a value for each pixel of `rect`.
    const BackdropPixel* backdrop = nullptr;
    int surfaces = 0;
    /// Optional; one for each pixel of `rect`. They hold the samples before `first`, and take in these.
    PixelSum* sums = nullptr;
    Output output = Output::Rgb;
};

/// Whether it composites one layer that needs no more than its table.
inline bool isPlain(const Job& job) {
    const Layer& layer = job.layers[0];
    return job.method == Method::Composite && !job.pathTraced && !job.occlusion.depths &&
           job.layerCount == 1 && !layer.cubic && !layer.labels && !layer.holed &&
           layer.gradientPoints == 0 && !layer.mask.keeps && job.cutCount == 0 && job.surfaces == 0 &&
           !job.sums && job.output <= Output::Rgba;
}

static_assert(sizeof(Job) <= 4000, "a kernel's parameters must fit in 4 KiB");

}  // namespace voxcast::kernels
