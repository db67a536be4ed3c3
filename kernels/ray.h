#pragma once

#include "kernels/job.h"

namespace voxcast::kernels {

struct Ray {
    glm::vec3 origin;
    glm::vec3 direction;

    [[nodiscard]] VOXCAST_HD glm::vec3 at(float t) const { return origin + direction * t; }
};

/// A stretch of a ray; empty unless enter < exit.
struct Span {
    float enter;
    float exit;
};

/// Where in its pixel a sample lies. It depends on nothing else, so any lane draws the same picture.
VOXCAST_HD glm::vec2 sampleOffset(glm::ivec2 pixel, int sample) {
    if (sample == 0) return {0.5F, 0.5F};
    std::uint32_t seed = pixel.x * 0x9e3779b1U ^ pixel.y * 0x85ebca77U;
    seed = (seed ^ (seed >> 15U)) * 0x2c1b3c6dU;
    seed = (seed ^ (seed >> 13U)) * 0x297a2d39U;
    // Steps of the plastic number's inverse powers cover a square evenly, from any start.
    const std::uint32_t x = (seed & 0xffff0000U) + sample * 0xc13fa9a9U;
    const std::uint32_t y = (seed << 16U) + sample * 0x91e10da6U;
    return {static_cast<float>(x >> 8U) * 0x1p-24F, static_cast<float>(y >> 8U) * 0x1p-24F};
}

/// `point` is in pixels from the top left. The direction has length 1.
VOXCAST_HD Ray cameraRay(const Camera& camera, glm::vec2 point, glm::ivec2 imageSize) {
    const glm::vec2 centred = point * 2.0F / glm::vec2(imageSize) - 1.0F;
    const glm::vec3 across = camera.right * centred.x - camera.up * centred.y;
    if (camera.orthographic) return {camera.position + across, camera.forward};
    return {camera.position, glm::normalize(camera.forward + across)};
}

/// Finite even for a ray along an axis, so that no product with it is NaN.
VOXCAST_HD glm::vec3 safeInverse(glm::vec3 direction) {
    const auto invert = [](float d) { return 1.0F / (std::fabs(d) < 1e-20F ? 1e-20F : d); };
    return {invert(direction.x), invert(direction.y), invert(direction.z)};
}

/// The part of the ray from t = 0 on that lies in the box from the origin to `corner`.
VOXCAST_HD Span spanInBox(glm::vec3 origin, glm::vec3 inverseDirection, glm::vec3 corner) {
    Span span{0, kInfinity};
    VOXCAST_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const float low = -origin[axis] * inverseDirection[axis];
        const float high = (corner[axis] - origin[axis]) * inverseDirection[axis];
        span.enter = greater(span.enter, lesser(low, high));
        span.exit = lesser(span.exit, greater(low, high));
    }
    return span;
}

/// A ray in a layer's texel coordinates, with the same t as in the scene.
struct LayerRay : Ray {
    glm::vec3 inverseDirection;
    Span inside;

    /// Makes `t` the ray's new zero.
    VOXCAST_HD void startAt(float t) {
        origin = at(t);
        inside = {inside.enter - t, inside.exit - t};
    }
};

VOXCAST_HD LayerRay toLayer(const Ray& ray, const Layer& layer) {
    const Ray texel{layer.sceneToTexel * ray.origin + layer.texelOffset, layer.sceneToTexel * ray.direction};
    const glm::vec3 inverse = safeInverse(texel.direction);
    return {texel, inverse, spanInBox(texel.origin, inverse, glm::vec3(layer.texture.size))};
}

}  // namespace voxcast::kernels
