#include "render/view/light.h"

namespace voxcast {
namespace {

/// The default light is above and to the left of the camera, since a light at the eye would flatten shapes.
/// It lies further to the side if it casts shadows.
Light usualLight(Lighting lighting, Environment environment) {
    Light light{{-0.3, 0.4, 1}, 10, glm::dvec3(0.75), glm::dvec3(0.25), 0.2, 5};
    if (lighting == Lighting::Shadows) {
        light.direction = {-0.5, 0.6, 1};
        light.key = glm::dvec3(0.62);
        light.ambient = glm::dvec3(0.46);
    }
    if (lighting != Lighting::Cinematic) return light;
    light.direction = {-1, 0.9, 1};
    // An environment with lamps of its own does more of the work, and the key light does less.
    switch (environment) {
        case Environment::Even:
            light.key = {1, 0.94, 0.85};
            light.ambient = {0.11, 0.13, 0.17};
            break;
        case Environment::Softbox:
            light.angle = 30;
            light.key = glm::dvec3(0.15);
            light.ambient = glm::dvec3(0.42);
            break;
        case Environment::Rim:
            light.key = {0.3, 0.28, 0.26};
            light.ambient = glm::dvec3(0.9);
            break;
        case Environment::Sky:
            light.direction = {-1, 0.35, 0.5};
            light.angle = 2;
            light.key = {1.2, 0.8, 0.4};
            light.ambient = glm::dvec3(0.24);
            break;
    }
    return light;
}

}  // namespace

Light resolveLight(const LightRequest& request, Lighting lighting) {
    const Environment environment = request.environment.value_or(Environment::Even);
    const Light usual = usualLight(lighting, environment);
    return {request.direction.value_or(usual.direction),
            request.angle.value_or(usual.angle),
            request.key.value_or(usual.key),
            request.ambient.value_or(usual.ambient),
            request.specular.value_or(usual.specular),
            request.bounces.value_or(usual.bounces),
            environment};
}

Studio studioOf(Environment environment) {
    // A lamp gives as much light in all as an even surround of a quarter of its strength.
    switch (environment) {
        case Environment::Softbox:
            return {glm::dvec3(0.1),
                    {{{0.2, 1, 0.5}, 35, glm::dvec3(3)}, {{1, -0.1, 0.1}, 30, {0.5, 0.6, 0.7}}}};
        case Environment::Rim:
            return {glm::dvec3(0.04),
                    {{{-1, 0.3, -0.7}, 20, {1.1, 1.8, 2.8}}, {{1, 0.4, -0.6}, 20, {2.6, 1.94, 1.28}}}};
        case Environment::Sky:
            return {{0.2, 0.32, 0.53},
                    {{{0.2, 1, 0.3}, 55, {1.1, 2, 3.8}}, {{0, -1, 0.3}, 55, {0.42, 0.3, 0.18}}}};
        case Environment::Even: break;
    }
    return {glm::dvec3(1), {}};
}

}  // namespace voxcast
