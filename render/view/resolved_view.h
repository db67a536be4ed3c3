#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "render/view/camera.h"
#include "render/view/light.h"
#include "render/view/view.h"
#include "render/volume/mesh.h"
#include "render/volume/volume.h"

namespace voxcast {

inline constexpr int kMaxImageSide = 16384;
inline constexpr int kMaxLayers = 8;
inline constexpr int kMaxClipPlanes = 6;
inline constexpr int kMaxGradientPoints = 8;
inline constexpr int kMaxMeshes = 64;
/// Of all a view's meshes, which are drawn in one piece.
inline constexpr std::size_t kMaxTriangles = 40'000'000;
inline constexpr int kMaxSamplesPerRay = 65536;
/// Over all layers, by what each costs. No job can be smaller than a ray, or than a path with all its
/// bounces.
inline constexpr int kMaxWeightedSamplesPerRay = 262144;
inline constexpr int kMaxWeightedSamplesPerPath = 1048576;
inline constexpr int kMaxSamplesPerPixel = 65536;

/// What one texture holds.
struct Voxels {
    VolumePtr volume;
    int channel = 0;
    int time = 0;
    /// Of levelsOf() the volume.
    int level = 0;
    /// Whether the values are ids, of which no two may merge.
    bool ids = false;

    bool operator==(const Voxels&) const = default;
};

struct ResolvedMask : Voxels {
    /// Takes the volume's own world into the view's.
    glm::dmat4 placement{1.0};
    MaskRequest request;
};

struct ResolvedLayer : Voxels {
    glm::dmat4 matrix{1.0};
    /// Takes the volume's own world into the view's: its unit, and then `matrix`.
    glm::dmat4 placement{1.0};
    Interpolation interpolation = Interpolation::Linear;
    /// In the view's world: its least spacing, and the side of a cube as large as a voxel.
    double finestSpacing = 1;
    double voxelSide = 1;
    Blend blend = Blend::Add;
    std::optional<ResolvedMask> mask;
    /// Its defaults need the voxels, so they wait for the Scene.
    LookRequest look;
};

struct ResolvedMesh {
    MeshFilePtr mesh;
    MeshRequest request;
};

/// A view checked against its volumes' headers, with every default that those decide.
struct ResolvedView {
    VolumePtr volume;
    ViewSettings settings;
    Camera camera;
    Light light;
    Cuts cuts;
    Mix mix = Mix::Share;
    std::optional<double> requestedStep;
    double step = 1;
    double opacityDistance = 1;
    /// Empty for `auto`, which the Scene's view settles.
    std::optional<int> requestedLevel;
    /// One of `levelCount`, which are those of the volume that has the most.
    int level = 0;
    int levelCount = 1;
    std::vector<ResolvedLayer> layers;
    bool layersByDefault = false;
    std::vector<ResolvedMesh> meshes;

    /// The step in world units.
    double stepLength = 1;
    /// The side of a cube as large as the finest layer's voxels.
    double voxelSide = 1;
    /// A box along the world's axes, and a sphere, that hold every layer.
    glm::dvec3 centre{};
    glm::dvec3 extent{};
    double diameter = 0;

    /// Scene space, which kernels work in, is centred on the layers and has a step of 1.
    [[nodiscard]] glm::dvec3 toScene(const glm::dvec3& world) const { return (world - centre) / stepLength; }

    /// The layers' voxels, and then their masks'.
    [[nodiscard]] std::vector<Voxels> voxels() const;

    /// The level of a volume with `count` of them. It is reduced only once the largest has come down to it.
    [[nodiscard]] int ownLevel(int viewLevel, std::size_t count) const {
        return std::max(0, viewLevel - levelCount + static_cast<int>(count));
    }

    /// Changes the voxels and the step, and nothing of where things are.
    void setLevel(int newLevel);

    /// The most that a ray can cost if it never skips or stops, in steps through one plain layer.
    [[nodiscard]] double stepsPerRay(bool quick) const;
};

using VolumesById = std::map<std::string, VolumePtr>;
using MeshesById = std::map<std::string, MeshFilePtr>;

/// `volumes` holds each of volumeIdsOf(view), and `meshes` each of the view's. Throws an Error that names
/// the field at fault.
ResolvedView resolveView(const View& view, const VolumesById& volumes, const MeshesById& meshes = {});

/// Whether the first three channels are the primaries of one colour.
bool isRgb(const VolumeHeader& header);

}  // namespace voxcast
