#pragma once

#include "kernels/data/layer.h"

// Reading a layer's values and gradients at texel coordinates. A Sampler is a type with two functions:
// sample() uses the texture's own filter, and fetch() reads one texel, clamping its index.
namespace voxcast::kernels {

/// A sampler that is quicker at a run, which is several consecutive steps of one ray. It also has
/// valuesAlong() and entriesAlong() for runs, and a centralDifferences() that returns false where its short
/// cut does not apply.
template <typename Sampler>
concept TakesRuns = requires { Sampler::kLongestRun; };

/// A sampler for textures that have their gradients stored.
template <typename Sampler>
concept ReadsGradients = requires { &Sampler::storedDifferences; };

VOXCAST_HD glm::ivec3 texelAt(glm::vec3 at) {
    const auto index = [](float x) { return static_cast<int>(std::floor(clamped(x, -1e9F, 1e9F))); };
    return {index(at.x), index(at.y), index(at.z)};
}

VOXCAST_HD bool within(const TextureRef& texture, glm::vec3 at) {
    const glm::vec3 size(texture.size);
    return at.x >= 0 && at.y >= 0 && at.z >= 0 && at.x <= size.x && at.y <= size.y && at.z <= size.z;
}

/// Returns a texel's value, or NaN if it holds no data.
template <typename Sampler>
VOXCAST_HD float fetchFolded(const TextureRef& texture, glm::ivec3 texel, Addressing addressing) {
    if (addressing != Addressing::Clamp) {
        VOXCAST_UNROLL
        for (int axis = 0; axis < 3; ++axis)
            texel[axis] = folded(texel[axis], texture.size[axis], addressing);
    }
    const float value = Sampler::fetch(texture, texel);
    return texture.isData(value) ? value : kNan;
}

/// Catmull-Rom's spline between `b` and `c`.
VOXCAST_HD float spline(float a, float b, float c, float d, float t) {
    return b + 0.5F * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
}

/// Interpolates linearly or cubically from single texels. A cubic value is clamped to the range of the eight
/// nearest texels, so it neither rings nor leaves its cell's range. A NaN texel empties only its own voxel.
template <typename Sampler>
VOXCAST_OUTLINED float interpolate(const TextureRef& texture, glm::vec3 at, bool cubic,
                                   Addressing addressing) {
    const glm::ivec3 first = texelAt(at - 0.5F);
    const glm::vec3 t = at - 0.5F - glm::vec3(first);
    if (std::isnan(fetchFolded<Sampler>(texture, texelAt(at), addressing))) return kNan;
    ValueRange nearest;
    float sum = 0;
    float weights = 0;
    VOXCAST_UNROLL
    for (int i = 0; i < 8; ++i) {
        const glm::ivec3 corner(i & 1, i >> 1 & 1, i >> 2);
        const float value = fetchFolded<Sampler>(texture, first + corner, addressing);
        if (std::isnan(value)) continue;
        const glm::vec3 shares = glm::abs(glm::vec3(1 - corner) - t);
        sum += value * (shares.x * shares.y * shares.z);
        weights += shares.x * shares.y * shares.z;
        nearest.include(value);
    }
    const float linear = clamped(sum / weights, nearest.low, nearest.high);
    if (!cubic || nearest.low == nearest.high) return linear;

    float planes[4];
    for (int z = 0; z < 4; ++z) {
        float rows[4];
        VOXCAST_UNROLL
        for (int y = 0; y < 4; ++y) {
            // Taps are taken relative to the linear value, so that large values neither overflow nor lose
            // detail.
            const auto tap = [&](int x) {
                return fetchFolded<Sampler>(texture, first + glm::ivec3(x, y - 1, z - 1), addressing) -
                       linear;
            };
            rows[y] = spline(tap(-1), tap(0), tap(1), tap(2), t.x);
        }
        planes[z] = spline(rows[0], rows[1], rows[2], rows[3], t.y);
    }
    const float value = linear + spline(planes[0], planes[1], planes[2], planes[3], t.z);
    return std::isnan(value) ? linear : clamped(value, nearest.low, nearest.high);
}

template <typename Sampler>
VOXCAST_HD bool maskedOut(const Mask& mask, glm::vec3 inLayer) {
    if (!mask.keeps) return false;
    const glm::vec3 at = mask.fromLayer * inLayer + mask.offset;
    if (!within(mask.texture, at)) return !mask.keepsOutside;
    const float index = Sampler::sample(mask.texture, at) - mask.lowest + 0.5F;
    return loadConstant(mask.keeps + static_cast<int>(clamped(index, 0.0F, mask.lastIndex))) == 0;
}

/// Returns the layer's value, or NaN where it has none or its mask hides it.
template <typename Sampler>
VOXCAST_HD float valueAt(const Layer& layer, glm::vec3 at) {
    if (maskedOut<Sampler>(layer.mask, at)) return kNan;
    if (!layer.cubic) {
        const float value = Sampler::sample(layer.texture, at);
        if (!layer.holed || layer.texture.isData(value)) return value;
        if (!layer.texture.linear) return kNan;
    }
    return interpolate<Sampler>(layer.texture, at, layer.cubic, Addressing::Clamp);
}

template <typename Sampler>
VOXCAST_HD glm::vec3 centralDifferences(const TextureRef& texture, glm::vec3 at) {
    if constexpr (ReadsGradients<Sampler>) {
        return Sampler::storedDifferences(texture, at);
    } else {
        if constexpr (TakesRuns<Sampler>) {
            if (glm::vec3 differences; Sampler::centralDifferences(texture, at, differences))
                return differences;
        }
        const auto along = [&](glm::vec3 offset) {
            return Sampler::sample(texture, at + offset) - Sampler::sample(texture, at - offset);
        };
        return {along({1, 0, 0}), along({0, 1, 0}), along({0, 0, 1})};
    }
}

template <typename Sampler>
VOXCAST_HD glm::vec3 valueGradient(const Layer& layer, glm::vec3 at) {
    return layer.gradientToScene * centralDifferences<Sampler>(layer.texture, at);
}

/// Returns the gradient of a shape made of whole voxels, blurred over five voxels to hide their steps. It is
/// about as long as a central difference. `holds(texel)` says whether a texel is in the shape.
template <typename Holds>
VOXCAST_HD glm::vec3 regionGradient(glm::vec3 at, const Holds& holds) {
    constexpr int kTaps = 5;
    const glm::ivec3 first = texelAt(at) - kTaps / 2;
    glm::vec3 weights[kTaps];
    glm::vec3 slopes[kTaps];
    VOXCAST_UNROLL
    for (int i = 0; i < kTaps; ++i) {
        // The weights are the bell curve (1 - x^2)^2, scaled so that they sum to about 1.
        const glm::vec3 x = (glm::vec3(first + i) + 0.5F - at) * (2.0F / kTaps);
        const glm::vec3 inner = 1.0F - x * x;
        weights[i] = inner * inner * 0.375F;
        slopes[i] = inner * x * 1.5F;
    }
    glm::vec3 gradient(0);
    for (int z = 0; z < kTaps; ++z) {
        for (int y = 0; y < kTaps; ++y) {
            glm::vec2 row(0);
            VOXCAST_UNROLL
            for (int x = 0; x < kTaps; ++x) {
                // Only texels outside the shape are summed, so that the gradient deep inside is exactly zero.
                if (!holds(first + glm::ivec3(x, y, z))) row -= glm::vec2(slopes[x].x, weights[x].x);
            }
            gradient += glm::vec3(row.x * weights[y].y * weights[z].z, row.y * slopes[y].y * weights[z].z,
                                  row.y * weights[y].y * slopes[z].z);
        }
    }
    return gradient;
}

/// Returns the gradient of a label's surface. Ids have no order, so the surface is taken to lie where less
/// opaque labels begin, or where the volume ends.
template <typename Sampler>
VOXCAST_OUTLINED glm::vec3 labelGradient(const Layer& layer, glm::vec3 at) {
    const auto opacityOf = [&](float label) {
        return colorAndOpacity(layer.transfer, entryFor(layer.transfer, label)).w;
    };
    const float own = opacityOf(Sampler::sample(layer.texture, at));
    return layer.gradientToScene * regionGradient(at, [&](glm::ivec3 texel) {
               return within(layer.texture, glm::vec3(texel) + 0.5F) &&
                      opacityOf(Sampler::fetch(layer.texture, texel)) >= own;
           });
}

/// Returns the layer's gradient in scene space. Gradients of length 1 or more are fully lit.
template <typename Sampler>
VOXCAST_HD glm::vec3 gradientAt(const Layer& layer, glm::vec3 at) {
    if (layer.labels) return labelGradient<Sampler>(layer, at);
    const glm::vec3 gradient = valueGradient<Sampler>(layer, at);
    return std::isnan(gradient.x + gradient.y + gradient.z) ? glm::vec3(0) : gradient;
}

/// Returns the direction into what a mask keeps, in scene space, or zero away from the mask's edge.
template <typename Sampler>
VOXCAST_OUTLINED glm::vec3 maskGradient(const Layer& layer, glm::vec3 at) {
    const auto keeps = [&](glm::ivec3 texel) {
        return !maskedOut<Sampler>(layer.mask, glm::vec3(texel) + 0.5F);
    };
    // Most samples are far from the edge. Six taps find that out more cheaply than the whole gradient.
    bool near = false;
    for (int i = 0; i < 6 && !near; ++i) {
        glm::ivec3 texel = texelAt(at);
        texel[i / 2] += i % 2 == 0 ? 2 : -2;
        near = !keeps(texel);
    }
    const glm::vec3 gradient = near ? regionGradient(at, keeps) : glm::vec3(0);
    const float steepness = glm::length(gradient);
    if (steepness < 1e-3F) return glm::vec3(0);
    return glm::normalize(gradient * layer.sceneToTexel) * lesser(steepness * 2, 1);
}

}  // namespace voxcast::kernels
