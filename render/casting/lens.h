#pragma once

#include <cmath>
#include <numbers>

#include "kernels/data/job.h"
#include "kernels/sampling/sequence.h"

namespace voxcast {

/// A lens gives each sample a pinhole camera of its own, which is moved aside and sheared so that the plane
/// in focus looks the same to all of them. Neither the rays nor the rasteriser then need to know of it.
struct Lens {
    kernels::Camera middle;
    /// Both lengths are in scene space.
    double radius;
    double focus;

    [[nodiscard]] kernels::Camera cameraFor(const kernels::SampleRange& samples) const {
        // The samples come in opposite pairs on a sunflower's spiral, so that even a few are centred and
        // even.
        const int pair = samples.first / 2;
        const double area = kernels::sampleOffset(pair, (samples.total + 1) / 2).x;
        const double angle = std::numbers::pi * (pair * std::numbers::phi + samples.first % 2);
        const glm::dvec3 aside = radius * std::sqrt(area) *
                                 (glm::normalize(glm::dvec3(middle.right)) * std::cos(angle) +
                                  glm::normalize(glm::dvec3(middle.up)) * std::sin(angle));
        kernels::Camera camera = middle;
        camera.position += glm::vec3(aside);
        camera.forward -= glm::vec3(aside / focus);
        if (camera.orthographic) camera.depthAxis = camera.forward = glm::normalize(camera.forward);
        return camera;
    }
};

}  // namespace voxcast
