#pragma once

#include "kernels/data/job.h"
#include "kernels/sampling/sequence.h"

// Rays from the camera, and the parts of them that lie within the cuts and the layers.
namespace voxcast::kernels {

struct Ray {
    glm::vec3 origin;
    glm::vec3 direction;

    [[nodiscard]] VOXCAST_HD glm::vec3 at(float t) const { return origin + direction * t; }
};

/// An interval of t along a ray. It is empty unless enter < exit.
struct Span {
    float enter;
    float exit;

    [[nodiscard]] VOXCAST_HD bool empty() const { return !(enter < exit); }
};

VOXCAST_HD Span wholeRay() {
    return {0, kInfinity};
}

/// Returns the ray through `point`, in pixels from the picture's top left. Its direction has length 1.
VOXCAST_HD Ray cameraRay(const Camera& camera, glm::vec2 point, glm::ivec2 imageSize) {
    const glm::vec2 centred = point * 2.0F / glm::vec2(imageSize) - 1.0F;
    const glm::vec3 across = camera.right * centred.x - camera.up * centred.y;
    if (camera.orthographic) return {camera.position + across, camera.forward};
    return {camera.position, glm::normalize(camera.forward + across)};
}

/// Returns 1 / direction, kept finite even for a ray along an axis, so that no product with it is NaN.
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

/// The part of a ray that the cuts keep.
struct Section {
    Span span{0, kInfinity};
    /// The normal of the cut through which the ray enters, pointing against the ray. It is zero if the ray
    /// enters through no cut.
    glm::vec3 face{0};
};

VOXCAST_HD Section sectionOf(const Job& job, const Ray& ray) {
    Section section;
    for (int i = 0; i < job.cutCount; ++i) {
        const Cut& cut = job.cuts[i];
        const float approach = glm::dot(cut.normal, ray.direction);
        const float shortfall = cut.offset - glm::dot(cut.normal, ray.origin);
        if (approach < -1e-20F) {
            section.span.exit = lesser(section.span.exit, shortfall / approach);
        } else if (const float t = shortfall / greater(approach, 1e-20F); t > section.span.enter) {
            section.span.enter = t;
            section.face = -cut.normal;
        }
    }
    return section;
}

/// What a tracer needs to draw one sample of a pixel.
struct RaySample {
    Ray ray;
    Section section;
    /// Where in each step the layers are sampled, from 0 to 1.
    float phase;
    Sequence* random;
    /// The ray meets no visible matter outside this span.
    Span visible = wholeRay();
};

/// A ray in a layer's texel coordinates, with the same t as in the scene.
struct LayerRay : Ray {
    glm::vec3 inverseDirection;
    Span inside;

    /// Moves the origin along the ray to `t`.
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
