#pragma once

#include "kernels/data/portable.h"

// Low-discrepancy numbers for a pixel's samples. They depend only on the pixel and the sample's index, so
// every lane draws the same picture.
namespace voxcast::kernels {

VOXCAST_HD std::uint32_t reverseBits(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
    return __brev(bits);
#else
    bits = __builtin_bswap32(bits);
    bits = (bits & 0x0f0f0f0fU) << 4U | (bits >> 4U & 0x0f0f0f0fU);
    bits = (bits & 0x33333333U) << 2U | (bits >> 2U & 0x33333333U);
    return (bits & 0x55555555U) << 1U | (bits >> 1U & 0x55555555U);
#endif
}

VOXCAST_HD std::uint32_t mixBits(std::uint32_t bits) {
    bits = (bits ^ bits >> 15U) * 0x2c1b3c6dU;
    bits = (bits ^ bits >> 13U) * 0x297a2d39U;
    return bits ^ bits >> 16U;
}

/// Flips each bit by a hash of the bits below it. Applied to reversed bits, this is Owen scrambling.
VOXCAST_HD std::uint32_t scrambleUpwards(std::uint32_t bits, std::uint32_t seed) {
    bits ^= bits * 0x9e3779b2U;
    bits = (bits + seed) * (seed >> 16U | 1U);
    bits ^= bits * 0x85ebca76U;
    return bits ^ bits * 0xc2b2ae3cU;
}

/// Returns the second coordinate of Sobol's sequence, with its bits reversed. The first coordinate, in the
/// same form, is the index itself.
VOXCAST_HD std::uint32_t sobolPartner(std::uint32_t index) {
    index ^= index >> 1U & 0x55555555U;
    index ^= index >> 2U & 0x33333333U;
    index ^= index >> 4U & 0x0f0f0f0fU;
    index ^= index >> 8U & 0x00ff00ffU;
    return index ^ index >> 16U;
}

VOXCAST_HD float fractionOf(std::uint32_t reversed) {
    return static_cast<float>(reverseBits(reversed) >> 8U) * 0x1p-24F;
}

/// Returns the least power of two that is at least `total`.
VOXCAST_HD std::uint32_t strataFor(int total) {
    std::uint32_t strata = 1;
    while (strata < static_cast<std::uint32_t>(total)) strata *= 2;
    return strata;
}

/// Returns a sample's position within its pixel. All pixels share it, so that OpenGL can rasterise meshes at
/// the same offset. If the total is a power of two, the positions average to the pixel's centre.
VOXCAST_HD glm::vec2 sampleOffset(int sample, int total) {
    const std::uint32_t strata = strataFor(total);
    // Flipping a digit keeps the points stratified, and takes them off the diagonal.
    const std::uint32_t partner = (sobolPartner(sample) ^ 2U) & (strata - 1);
    return glm::vec2(fractionOf(sample), fractionOf(partner)) + 0.5F / static_cast<float>(strata);
}

/// Moves each of a byte's bits to twice its place.
VOXCAST_HD std::uint32_t spreadBits(std::uint32_t bits) {
    bits = (bits | bits << 4U) & 0x0f0fU;
    bits = (bits | bits << 2U) & 0x3333U;
    return (bits | bits << 1U) & 0x5555U;
}

/// Yields pairs of numbers for one sample of one pixel. Each pair is well spread over the pixel's samples,
/// and is independent of the other pairs. The pixels of a square take consecutive parts of one sequence, in
/// Morton's order. Neighbours therefore err in opposite directions, which a filter and the eye both cancel.
class Sequence {
public:
    /// `total` is at most 2^16.
    VOXCAST_HD Sequence(glm::ivec2 pixel, int sample, int total)
        : seed_(mixBits((pixel.x >> 8) * 0x9e3779b1U ^ (pixel.y >> 8) * 0x85ebca77U)),
          reversedSample_(reverseBits(
              (spreadBits(pixel.x & 255) | spreadBits(pixel.y & 255) << 1U) * strataFor(total) + sample)) {}

    /// Returns the next pair. Both numbers are at least 0 and less than 1.
    VOXCAST_HD glm::vec2 next() {
        seed_ = mixBits(seed_ + 0x9e3779b9U);
        const std::uint32_t index = reverseBits(scrambleUpwards(reversedSample_, seed_));
        return {fractionOf(scrambleUpwards(index, mixBits(seed_ + 1))),
                fractionOf(scrambleUpwards(sobolPartner(index), mixBits(seed_ + 2)))};
    }

private:
    std::uint32_t seed_;
    std::uint32_t reversedSample_;
};

}  // namespace voxcast::kernels
