#pragma once

#include "kernels/tracers/shading.h"

// The denoiser. Guide rays tell, without noise, what colour a pixel's matter has and how it would be lit if
// nothing were in the way. So only two things must come from the paths: the share of the lamps' light that
// arrives, and the strength of all other light. Both vary far more slowly than the picture, and are averaged
// between pixels that the guides and the variances say are alike. Each level of the filter takes nine pixels,
// twice as far apart as the level before.
namespace voxcast::kernels {

inline constexpr int kDenoiserLevels = 5;
inline constexpr int kReachOfLevels = (1 << kDenoiserLevels) - 1;
static_assert(kDenoiserReach == kReachOfLevels + 1, "the variance is measured one pixel further");

/// What a pixel's guide rays saw on average. A pixel with no coverage takes no part in the filter.
struct alignas(16) Guide {
    glm::vec3 color;
    float coverage;
    glm::vec3 normal;
    float depth;
};

/// A mean, with about how many paths of each pixel went into it.
template <typename Value>
struct Estimate {
    Value value;
    float paths;
    float variance;
};

/// The light that reaches a pixel's matter.
struct alignas(16) Exposure {
    /// The factor on GuideSum::unshadowed.
    Estimate<float> direct;
    /// The factor on the albedo.
    Estimate<glm::vec3> indirect;
};

/// The ways in which two pixels can differ, or how much each of them counts against averaging the two.
struct Differences {
    float distance;
    float normal;
    float color;
    float depth;
    float coverage;
    float light;
};

/// The settings of one level of the filter. The figures were fitted to pictures of scans with 1 to 16
/// samples.
struct DenoiserLevel {
    int spacing = 1;
    Differences direct{};
    Differences indirect{};

    DenoiserLevel() = default;

    DenoiserLevel(int level, int samples) : spacing(1 << level) {
        const auto scaled = [&](const Differences& first, float perLevel, float distancePerLevel) {
            const auto power = [&](float base) { return std::pow(base, static_cast<float>(level)); };
            const float bySamples = std::pow(static_cast<float>(samples), 0.17F);
            const float factor = bySamples * power(perLevel);
            return Differences{first.distance * bySamples * power(distancePerLevel),
                               first.normal * factor,
                               first.color * factor,
                               first.depth * factor,
                               first.coverage * factor,
                               first.light};
        };
        direct = scaled({0.2F, 1.3F, 12, 0.15F, 0.6F, 0.15F}, 2.7F, 2.1F);
        indirect = scaled({0.3F, 2.6F, 6, 0.075F, 0.15F, 0.025F}, 1.7F, 1.3F);
    }
};

VOXCAST_HD float guideRaysIn(const Film& film) {
    return static_cast<float>(clamped(film.samples, 0, film.mostGuided));
}

/// Returns a colour's hue, with a mean of 1. It is a little paler, so that light can be divided by it.
VOXCAST_HD glm::vec3 tintOf(glm::vec3 albedo) {
    return lerp((albedo + kNextToNothing) / (meanOf(albedo) + kNextToNothing), glm::vec3(1), 0.1F);
}

VOXCAST_HD Guide guideAt(const Film& film, glm::ivec2 pixel) {
    const GuideSum sum = film.clues[film.indexOf(pixel)].guides;
    if (!(sum.coverage > 0)) return {};
    const glm::vec3 albedo = sum.albedo / sum.coverage;
    return {{std::sqrt(albedo.x), std::sqrt(albedo.y), std::sqrt(albedo.z)},
            sum.coverage / guideRaysIn(film),
            sum.normal / sum.coverage,
            sum.depth / sum.coverage};
}

/// The sums of one kind of light over a pixel and its eight neighbours, since a pixel's own paths may be too
/// few to show a variance.
struct LightAround {
    float light = 0;
    /// What the matter that the paths met would have sent with an exposure of 1.
    float met = 0;
    /// The sums of the squared exposures of the paths, and of the pixels, each weighted by what it met.
    float squares = 0;
    float squaresOfMeans = 0;

    VOXCAST_HD void add(float pixelLight, float pixelMet, float pixelSquares) {
        light += pixelLight;
        met += pixelMet;
        squares += pixelSquares;
        squaresOfMeans += pixelLight * pixelLight * reciprocal(pixelMet + kNextToNothing);
    }

    /// Returns the exposure of the middle pixel, from its own sums. `perPath` is what a path that collides is
    /// expected to meet.
    template <typename Value>
    [[nodiscard]] VOXCAST_HD Estimate<Value> estimate(Value ownLight, float ownMet, float perPath,
                                                      int samples) const {
        // A path that meets unusually bright matter must not outweigh all others, and a pixel whose paths all
        // missed still needs a value.
        const float paths = lesser(3 * static_cast<float>(samples), ownMet / (perPath + kNextToNothing));
        const float perMet = met > kNextToNothing ? 1 / met : 0;
        const float mean = light * perMet;
        // What differs between the pixels may be a real edge, and counts as noise only while they have few
        // paths.
        const float within = greater(0, squares - squaresOfMeans) * perMet;
        const float inAll = greater(0, squares * perMet - mean * mean);
        // Nine pixels can agree by chance, so the variance is never taken to be zero.
        const float variance = within + inAll / greater(1, lesser(paths, static_cast<float>(samples))) +
                               0.08F * mean * mean + 0.0005F;
        return {ownMet > kNextToNothing ? ownLight / ownMet : Value(mean), paths + 0.001F,
                variance / (paths + 0.025F)};
    }
};

/// Returns a pixel's exposure before any filtering. The pixel must have some coverage.
VOXCAST_HD Exposure exposureAt(const Film& film, glm::ivec2 pixel, glm::ivec2 imageSize) {
    LightAround directAround;
    LightAround indirectAround;
    for (int y = pixel.y - 1; y <= pixel.y + 1; ++y) {
        for (int x = pixel.x - 1; x <= pixel.x + 1; ++x) {
            if (x < 0 || y < 0 || x >= imageSize.x || y >= imageSize.y) continue;
            const std::size_t index = film.indexOf({x, y});
            const PathSum paths = film.clues[index].paths;
            directAround.add(paths.direct, paths.unshadowed, paths.directSquares);
            indirectAround.add(meanOf(film.sums[index].color()) - paths.direct, paths.albedo,
                               paths.indirectSquares);
        }
    }
    const std::size_t index = film.indexOf(pixel);
    const auto [paths, guides] = film.clues[index];
    const float unshadowed = meanOf(guides.unshadowed);
    const glm::vec3 direct = guides.unshadowed * (paths.direct / (unshadowed + kNextToNothing));
    return {directAround.estimate(paths.direct, paths.unshadowed, unshadowed / guides.coverage, film.samples),
            indirectAround.estimate((film.sums[index].color() - direct) / tintOf(guides.albedo), paths.albedo,
                                    meanOf(guides.albedo) / guides.coverage, film.samples)};
}

/// Averages one pixel's estimate with those of others.
template <typename Value>
class Average {
public:
    VOXCAST_HD Average(const Estimate<Value>& own, const Differences& strictness)
        : own_(own), strictness_(strictness) {}

    /// `unlike` holds the differences between the two pixels, apart from that of their light.
    VOXCAST_HD void add(const Estimate<Value>& other, const Differences& unlike) {
        const float step = meanOf(glm::vec3(other.value - own_.value));
        const float light = step * step * reciprocal(own_.variance + other.variance + kNextToNothing);
        const float share =
            transmittanceOf(strictness_.distance * unlike.distance + strictness_.normal * unlike.normal +
                            strictness_.color * unlike.color + strictness_.depth * unlike.depth +
                            strictness_.coverage * unlike.coverage + strictness_.light * light);
        const float weight = share * other.paths;
        sum_.value += other.value * weight;
        sum_.paths += weight;
        sum_.variance += other.variance * weight * weight;
        shares_ += share;
    }

    [[nodiscard]] VOXCAST_HD Estimate<Value> result() const {
        const float perPath = 1 / sum_.paths;
        return {sum_.value * perPath, sum_.paths / shares_, sum_.variance * perPath * perPath};
    }

private:
    Estimate<Value> own_;
    Differences strictness_;
    Estimate<Value> sum_{Value(0), 0, 0};
    float shares_ = 0;
};

/// Runs one level of the filter. `guide` and `exposure` point to the pixel's own, in images as wide as the
/// picture.
VOXCAST_HD Exposure smoothed(const Job& job, const DenoiserLevel& level, glm::ivec2 pixel, const Guide* guide,
                             const Exposure* exposure) {
    const Guide own = *guide;
    const float pixelSide = 2 * glm::length(job.camera.up) / static_cast<float>(job.imageSize.y) *
                            (job.camera.orthographic ? 1 : std::fabs(own.depth));
    // A sloping surface changes its depth from pixel to pixel, and a scan's surfaces are a few voxels deep.
    const float perDepth = 1 / (3 * pixelSide * static_cast<float>(level.spacing) + 10 * job.voxelSide);
    Average direct(exposure->direct, level.direct);
    Average indirect(exposure->indirect, level.indirect);
    VOXCAST_UNROLL
    for (int i = 0; i < 9; ++i) {
        const glm::ivec2 offset(i % 3 - 1, i / 3 - 1);
        const glm::ivec2 at = pixel + offset * level.spacing;
        if (at.x < 0 || at.y < 0 || at.x >= job.imageSize.x || at.y >= job.imageSize.y) continue;
        const int away = (offset.y * job.imageSize.x + offset.x) * level.spacing;
        const Guide other = guide[away];
        if (other.coverage == 0) continue;
        const Differences unlike{.distance = static_cast<float>(offset.x * offset.x + offset.y * offset.y),
                                 .normal = glm::dot(other.normal - own.normal, other.normal - own.normal),
                                 .color = glm::dot(other.color - own.color, other.color - own.color),
                                 .depth = std::fabs(other.depth - own.depth) * perDepth,
                                 .coverage = std::fabs(other.coverage - own.coverage)};
        const Exposure theirs = exposure[away];
        direct.add(theirs.direct, unlike);
        indirect.add(theirs.indirect, unlike);
    }
    return {direct.result(), indirect.result()};
}

/// Lights a pixel's guides with its filtered exposure. The result gives way to the `plain` mean of the paths
/// as their number grows.
VOXCAST_HD Composite relit(const Film& film, glm::ivec2 pixel, const Exposure& exposure,
                           const Composite& plain) {
    const GuideSum guides = film.clues[film.indexOf(pixel)].guides;
    const glm::vec3 light = guides.unshadowed * exposure.direct.value +
                            tintOf(guides.albedo) * meanOf(guides.albedo) * exposure.indirect.value;
    const float rays = guideRaysIn(film);
    const float converged = static_cast<float>(film.samples) / kConvergedSamples;
    return {lerp(glm::max(light, 0.0F) / rays, plain.color, converged),
            lerp(1 - guides.coverage / rays, plain.transmittance, converged)};
}

}  // namespace voxcast::kernels
