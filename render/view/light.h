#pragma once

#include <vector>

#include "render/view/view.h"

namespace voxcast {

/// A view's lights: a distant disc that moves with the camera (`key`), and the surroundings (`ambient`).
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

/// A distant disc of an environment. Its members mean what those of Light do.
struct StudioLamp {
    glm::dvec3 direction;
    double angle;
    glm::dvec3 strength;
};

/// An environment is light that comes evenly from all sides, and up to three lamps. Together they give as
/// much light as an even `ambient` of 1, in the mean of their colours.
struct Studio {
    glm::dvec3 even;
    std::vector<StudioLamp> lamps;
};

Studio studioOf(Environment environment);

}  // namespace voxcast
