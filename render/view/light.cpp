#include "render/view/light.h"

namespace voxcast {
namespace {

/// The default light is above and to the left of the camera, since a light at the eye would flatten shapes.
/// It lies further to the side if it casts shadows.
Light usualLight(Lighting lighting) {
    Light light{{-0.3, 0.4, 1}, 10, glm::dvec3(0.75), glm::dvec3(0.25), 0.2, 5};
    if (lighting == Lighting::Shadows) {
        light.direction = {-0.5, 0.6, 1};
        light.key = glm::dvec3(0.62);
        light.ambient = glm::dvec3(0.46);
    }
    if (lighting == Lighting::Cinematic) {
        light.direction = {-1, 0.9, 1};
        light.key = {1, 0.94, 0.85};
        light.ambient = {0.11, 0.13, 0.17};
    }
    return light;
}

}  // namespace

Light resolveLight(const LightRequest& request, Lighting lighting) {
    const Light usual = usualLight(lighting);
    return {request.direction.value_or(usual.direction),
            request.angle.value_or(usual.angle),
            request.key.value_or(usual.key),
            request.ambient.value_or(usual.ambient),
            request.specular.value_or(usual.specular),
            request.bounces.value_or(usual.bounces),
            request.environment.value_or(usual.environment)};
}

}  // namespace voxcast
