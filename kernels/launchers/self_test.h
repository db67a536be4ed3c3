#pragma once

#include "kernels/data/portable.h"

struct CUstream_st;

// Small kernels for `voxcast doctor`, each with what the host needs to verify it.
namespace voxcast::kernels {

VOXCAST_HD std::uint32_t scramble(std::uint32_t value, std::uint32_t index) {
    return value * 2654435761U + index;
}

/// Replaces each value with scramble(value, index).
void launchScramble(std::uint32_t* values, int count, CUstream_st* stream);

inline constexpr int kTransposeTile = 32;
/// Transposes a square whose side is a multiple of kTransposeTile, through shared memory.
void launchTranspose(const std::uint32_t* from, std::uint32_t* to, int side, CUstream_st* stream);

/// Returns the normalised coordinates at which a pixel of a square samples a texture that is rotated about
/// its centre. The square's corners fall outside 0..1.
VOXCAST_HD glm::vec2 rotatedCoordinate(int x, int y, int side, glm::vec2 cosineAndSine) {
    const glm::vec2 at = (glm::vec2(x, y) + 0.5F) / static_cast<float>(side) - 0.5F;
    return {at.x * cosineAndSine.x - at.y * cosineAndSine.y + 0.5F,
            at.y * cosineAndSine.x + at.x * cosineAndSine.y + 0.5F};
}

void launchRotation(unsigned long long texture2d, glm::vec2 cosineAndSine, float* output, int side,
                    CUstream_st* stream);

/// Returns a pixel of a test pattern as opaque RGBA, with red in the low byte. Any flip or shift changes the
/// pattern.
VOXCAST_HD std::uint32_t patternPixel(std::uint32_t x, std::uint32_t y) {
    return (x & 0xffU) | (y & 0xffU) << 8U | ((x ^ (y * 2)) & 0xffU) << 16U | 0xff000000U;
}

void launchPattern(std::uint32_t* pixels, int side, CUstream_st* stream);

}  // namespace voxcast::kernels
