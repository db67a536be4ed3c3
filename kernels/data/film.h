#pragma once

#include "kernels/data/portable.h"

// What is kept of each pixel while a frame takes many samples.
namespace voxcast::kernels {

/// The sums of a pixel's samples so far: premultiplied colour, and transmittance.
struct alignas(16) PixelSum {
    float red;
    float green;
    float blue;
    float transmittance;

    [[nodiscard]] VOXCAST_HD glm::vec3 color() const { return {red, green, blue}; }
};

/// What the denoiser needs to know of a pixel's paths, apart from their light. Each member is a sum of the
/// mean of three colours.
struct PathSum {
    /// The lamps' light that reached the eye from the first collision, and about what would have without
    /// shadows.
    float direct;
    float unshadowed;
    /// The albedo at that collision.
    float albedo;
    /// The sums of direct^2 / unshadowed, and of (all other light)^2 / albedo. They give the variances.
    float directSquares;
    float indirectSquares;
};

/// The same for rays that blend all the matter in their way, and so have no noise. Each member is weighted by
/// how much of the ray that matter absorbs.
struct GuideSum {
    glm::vec3 albedo;
    glm::vec3 unshadowed;
    glm::vec3 normal;
    float depth;
    float coverage;
};

/// This keeps a quotient finite where there is no light or no matter.
inline constexpr float kNextToNothing = 1e-12F;

struct alignas(16) Clues {
    PathSum paths;
    GuideSum guides;
};

/// Only so many of a pixel's first samples have a guide ray too, which is enough for smooth edges. It is too
/// few for a lens.
inline constexpr int kGuidedSamples = 16;

/// With this many samples a picture is no longer denoised.
inline constexpr int kConvergedSamples = 256;

/// A denoised pixel depends on the sums of the pixels up to this far away.
inline constexpr int kDenoiserReach = 32;

/// The sums of some whole rows of a picture. Row y lies at y % rows, so a film that is shorter than its
/// picture can roll down it.
struct Film {
    PixelSum* sums = nullptr;
    /// This is null unless the picture is to be denoised.
    Clues* clues = nullptr;
    int width = 0;
    int rows = 0;
    /// So many of the first samples have a guide ray.
    int mostGuided = 0;
    int samples = 0;

    [[nodiscard]] VOXCAST_HD std::size_t indexOf(glm::ivec2 pixel) const {
        return static_cast<std::size_t>(pixel.y % rows) * width + pixel.x;
    }
};

}  // namespace voxcast::kernels
