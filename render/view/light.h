#pragma once

#include "render/view/view.h"

namespace voxcast {

/// A distant disc that moves with the camera, and an even surround.
struct Light {
    /// Towards the disc: right, up, and towards the viewer.
    glm::dvec3 direction{};
    /// The disc's radius in degrees.
    double angle = 0;
    glm::dvec3 key{};
    glm::dvec3 ambient{};
    double specular = 0;
    int bounces = 0;
};

/// Fills in what `request` leaves open with what suits the kind of lighting.
Light resolveLight(const LightRequest& request, Lighting lighting);

}  // namespace voxcast
