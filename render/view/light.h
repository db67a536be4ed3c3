#pragma once

#include "render/view/view.h"

namespace voxcast {

/// A view's lights: a distant disc that moves with the camera (`key`), and an even surround (`ambient`).
struct Light {
    /// The direction towards the disc, in the camera's axes: x is right, y is up and z points back at the
    /// eye.
    glm::dvec3 direction{};
    /// The disc's radius in degrees.
    double angle = 0;
    glm::dvec3 key{};
    glm::dvec3 ambient{};
    double specular = 0;
    int bounces = 0;
    Environment environment = Environment::Even;
};

/// Fills in what `request` leaves open with what suits the kind of lighting.
Light resolveLight(const LightRequest& request, Lighting lighting);

}  // namespace voxcast
