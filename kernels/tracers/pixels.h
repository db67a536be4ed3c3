#pragma once

#include "kernels/tracers/shading.h"

// The last steps from a pixel's light to its bytes.
namespace voxcast::kernels {

VOXCAST_HD std::uint8_t toByte(float fraction) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative.
    return static_cast<std::uint8_t>(clamped(fraction, 0.0F, 1.0F) * 255 + 0.5F);
}

/// Puts the mean of a pixel's samples through the tone curve and over the background.
VOXCAST_HD void writePixel(const Job& job, Composite pixel, std::size_t index, std::uint8_t* output) {
    if (const float alpha = 1 - pixel.transmittance; job.filmic && alpha > 0) {
        const glm::vec3 light = pixel.color / alpha;
        pixel.color = glm::vec3(toneMap(light.x), toneMap(light.y), toneMap(light.z)) * alpha;
    }
    // Keeping the row through the ray's march, or a branch here, would make the GPU spill more registers.
    const unsigned row = job.rect.y + static_cast<unsigned>(index) / job.rect.width;
    const glm::vec4 background = job.background + job.backgroundPerRow * static_cast<float>(row);
    pixel.color += glm::vec3(background) * pixel.transmittance;
    pixel.transmittance -= pixel.transmittance * background.w;
    std::uint8_t* bytes = output + index * (job.output == Output::Rgba ? 4 : 3);
    if (job.output == Output::Rgba) {
        // PNG's alpha is not premultiplied, so matter that is brighter than it is opaque must cover more.
        const float brightest = largestOf(pixel.color);
        const float alpha = clamped(brightest, 1 - pixel.transmittance, 1.0F);
        if (alpha > 0) pixel.color /= alpha;
        bytes[3] = toByte(alpha);
    }
    bytes[0] = toByte(pixel.color.x);
    bytes[1] = toByte(pixel.color.y);
    bytes[2] = toByte(pixel.color.z);
}

}  // namespace voxcast::kernels
