#pragma once

#include "kernels/sampling/ray.h"
#include "kernels/sampling/slot.h"
#include "kernels/sampling/trilinear.h"

// Reading a layer's values and gradients at texel coordinates. A Sampler is what differs between the GPU and
// the CPU. It is a type with these members:
//
//   kInLockstep                      Whether neighbouring rays run together, each waiting for the others.
//   kLitRun, kUnlitRun, kMixedRun    How many samples to take together in one layer, and in several.
//   sample(texture, at)              One value, through the texture's own filter.
//   samplesAlong(texture, ray, ...)  The same for a whole run. It may be given a Slot, to read in an atlas.
//   fetch(texture, texel)            One texel, with its index clamped.
//   spline(texture, at), kSpline     Catmull-Rom's spline through the 64 nearest texels, and how exact it is.
//   differences(texture, at)         The central differences along the three axes.
//   Entries<N>                       A type like PackedEntries, which looks up a run in a transfer table.
//   occlusion(grid, level, at)       The interpolated optical depth of an occlusion grid.
namespace voxcast::kernels {

/// A sampler that can read a texture's stored gradients, with storedDifferences().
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

/// Returns the weights of four values in Catmull-Rom's spline, at `t` between the middle two.
VOXCAST_HD glm::vec4 splineWeights(float t) {
    const float s = 1 - t;
    return {-0.5F * t * s * s, 1 + t * t * (1.5F * t - 2.5F), 1 + s * s * (1.5F * s - 2.5F),
            -0.5F * s * t * t};
}

/// Interpolates linearly or cubically from single texels, which is exact but slow. A cubic value is clamped
/// to the range of the eight nearest texels, so it neither rings nor leaves its cell's range. A NaN texel
/// empties only its own voxel.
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
        const glm::ivec3 corner = cornerOf(i);
        const float value = fetchFolded<Sampler>(texture, first + corner, addressing);
        if (std::isnan(value)) continue;
        const glm::vec3 shares = glm::abs(glm::vec3(1 - corner) - t);
        sum += value * (shares.x * shares.y * shares.z);
        weights += shares.x * shares.y * shares.z;
        nearest.include(value);
    }
    const float linear = clamped(sum / weights, nearest.low, nearest.high);
    if (!cubic || nearest.low == nearest.high) return linear;

    const glm::vec4 across = splineWeights(t.x);
    const glm::vec4 down = splineWeights(t.y);
    const glm::vec4 deep = splineWeights(t.z);
    float value = 0;
    for (int z = 0; z < 4; ++z) {
        VOXCAST_UNROLL
        for (int y = 0; y < 4; ++y) {
            // Taps are taken relative to the linear value, so that large values neither overflow nor lose
            // detail.
            const auto tap = [&](int x) {
                return fetchFolded<Sampler>(texture, first + glm::ivec3(x, y - 1, z - 1), addressing) -
                       linear;
            };
            value += glm::dot(across, glm::vec4(tap(-1), tap(0), tap(1), tap(2))) * (down[y] * deep[z]);
        }
    }
    return std::isnan(value) ? linear : clamped(linear + value, nearest.low, nearest.high);
}

/// A GPU's filter is quick, but rounds its weights to eight bits. That shows only where a pixel is a value.
enum class Spline : std::uint8_t { Filtered, Exact };

/// Gives the cubic value of interpolate(), with less work. The layer must have no holes.
template <typename Sampler, Spline kSpline>
VOXCAST_OUTLINED_ON_CPU float cubicValue(const Layer& layer, glm::vec3 at) {
    const TextureRef& texture = layer.texture;
    const glm::ivec3 first = texelAt(at - 0.5F);
    ValueRange nearest;
    VOXCAST_UNROLL
    for (int i = 0; i < 8; ++i) nearest.include(Sampler::fetch(texture, first + cornerOf(i)));
    if (nearest.low == nearest.high || nearest.high < layer.distinct.low || nearest.low > layer.distinct.high)
        return nearest.low;
    if constexpr (kSpline == Spline::Exact && Sampler::kSpline == Spline::Filtered)
        return interpolate<Sampler>(texture, at, true, Addressing::Clamp);
    else
        return clamped(Sampler::spline(texture, at), nearest.low, nearest.high);
}

/// Gives a layer's values at each `t` of a ray in its texel coordinates, or NaN where it has none. Without
/// `Extras`, the layer must be neither cubic nor holed.
template <typename Sampler, bool Extras, Spline kSpline = Spline::Filtered, int N>
VOXCAST_HD void valuesAlong(const Layer& layer, const Ray& ray, const float (&t)[N], float (&values)[N]) {
    if (Extras && layer.cubic) {
        VOXCAST_UNROLL
        for (float& value : values) value = kNan;
    } else {
        Sampler::samplesAlong(layer.texture, ray, t, values);
    }
    if (!Extras || !(layer.cubic || layer.holed)) return;
    // This loop is too long to be unrolled. It takes its turns' values from the front and puts them at the
    // back, since an index that is known only at run time would force the arrays out of registers.
    float waiting[N];
    VOXCAST_UNROLL
    for (int k = 0; k < N; ++k) waiting[k] = t[k];
    VOXCAST_KEEP_LOOP
    for (int turn = 0; turn < N; ++turn) {
        const glm::vec3 at = ray.at(waiting[0]);
        float value = values[0];
        if (!layer.holed) {
            value = cubicValue<Sampler, kSpline>(layer, at);
        } else if (!layer.texture.isData(value)) {
            value = layer.texture.linear
                        ? interpolate<Sampler>(layer.texture, at, layer.cubic, Addressing::Clamp)
                        : kNan;
        }
        VOXCAST_UNROLL
        for (int k = 1; k < N; ++k) {
            waiting[k - 1] = waiting[k];
            values[k - 1] = values[k];
        }
        values[N - 1] = value;
    }
}

template <typename Sampler, bool Extras>
VOXCAST_HD float valueAlong(const Layer& layer, const Ray& ray, float t) {
    float value[1];
    valuesAlong<Sampler, Extras>(layer, ray, {t}, value);
    return value[0];
}

/// A vector for each sample of a run. They are kept by axis, which suits the CPU's vector instructions.
template <int N>
struct Vectors {
    float x[N];
    float y[N];
    float z[N];

    VOXCAST_HD glm::vec3 operator[](int k) const { return {x[k], y[k], z[k]}; }

    VOXCAST_HD void set(int k, glm::vec3 vector) {
        x[k] = vector.x;
        y[k] = vector.y;
        z[k] = vector.z;
    }
};

/// The entries of a transfer table for the keys of a run. They stay half floats until they are used, which
/// saves a GPU's registers.
template <int N>
class PackedEntries {
public:
    /// Without `mayBeNan`, the keys must all be numbers.
    VOXCAST_HD PackedEntries(const TransferTable& table, const float (&keys)[N], bool mayBeNan) {
        VOXCAST_UNROLL
        for (int k = 0; k < N; ++k)
            entries_[k] = table[mayBeNan ? entryFor(table, keys[k]) : entryForNumber(table, keys[k])];
    }

    [[nodiscard]] VOXCAST_HD glm::vec3 color(int k) const { return entries_[k].color(); }
    [[nodiscard]] VOXCAST_HD float extinction(int k) const { return entries_[k].extinction(); }

private:
    TransferEntry entries_[N];
};

/// Returns the layer's gradients in scene space at each `t`. Gradients of length 1 or more are fully lit, and
/// beside a hole they can be NaN. `choose(wanted)` sets those that are needed to more than zero, and the
/// others may come out as zero.
template <typename Sampler, int N, typename Choose>
VOXCAST_HD Vectors<N> gradientsAlong(const Layer& layer, const Ray& ray, const float (&t)[N],
                                     const Choose& choose) {
    Vectors<N> gradients;
    bool stored = false;
    if constexpr (ReadsGradients<Sampler>) {
        stored = layer.texture.gradients != 0;
        // It is quicker to fetch all of these than to choose.
        const Ray pastBorder{ray.origin + 1.0F, ray.direction};
        if (stored) {
            VOXCAST_UNROLL
            for (int k = 0; k < N; ++k)
                gradients.set(k, Sampler::storedDifferences(layer.texture, pastBorder.at(t[k])));
        }
    }
    if (!stored) {
        float wanted[N];
        choose(wanted);
        VOXCAST_UNROLL
        for (int k = 0; k < N; ++k)
            gradients.set(k,
                          wanted[k] > 0 ? Sampler::differences(layer.texture, ray.at(t[k])) : glm::vec3(0));
    }
    const glm::mat3 toScene = layer.gradientToScene;
    VOXCAST_TOGETHER
    for (int k = 0; k < N; ++k) gradients.set(k, toScene * gradients[k]);
    return gradients;
}

/// The central differences from six samples, for a sampler that has no quicker way.
template <typename Sampler>
VOXCAST_HD glm::vec3 sampledDifferences(const TextureRef& texture, glm::vec3 at) {
    const auto along = [&](glm::vec3 offset) {
        return Sampler::sample(texture, at + offset) - Sampler::sample(texture, at - offset);
    };
    return {along({1, 0, 0}), along({0, 1, 0}), along({0, 0, 1})};
}

}  // namespace voxcast::kernels
