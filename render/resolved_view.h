#pragma once

#include <map>
#include <string>
#include <vector>

#include "render/camera.h"
#include "render/view.h"
#include "render/volume.h"

namespace voxcast {

inline constexpr int kMaxImageSide = 16384;
inline constexpr int kMaxLayers = 8;
inline constexpr int kMaxSamplesPerRay = 65536;

struct ResolvedLayer {
    VolumePtr volume;
    int channel = 0;
    int time = 0;
    glm::dmat4 matrix{1.0};
    /// Takes the volume's own world into the view's: its unit, and then `matrix`.
    glm::dmat4 placement{1.0};
    Interpolation interpolation = Interpolation::Linear;
    /// Its defaults need the voxels, so they wait for the Scene.
    LookRequest look;
};

/// A view checked against its volumes' headers, with every default that those decide.
struct ResolvedView {
    VolumePtr volume;
    ViewSettings settings;
    Camera camera;
    double step = 1;
    double opacityDistance = 1;
    int level = 0;
    std::vector<ResolvedLayer> layers;

    /// The step in world units.
    double stepLength = 1;
    /// A sphere that holds every layer.
    glm::dvec3 centre{};
    double diameter = 0;

    /// The most that a pixel can take, if no ray skips or stops.
    [[nodiscard]] double stepsPerPixel() const;
};

using VolumesById = std::map<std::string, VolumePtr>;

/// `volumes` holds each of volumeIdsOf(view). Throws an Error that names the field at fault.
ResolvedView resolveView(const View& view, const VolumesById& volumes);

}  // namespace voxcast
