#include "catalog/generated.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <oneapi/tbb/parallel_for.h>
#include <glm/geometric.hpp>

namespace voxcast {
namespace {

/// A field gives a value from 0 to 1 at each point of the cube from -1 to 1.
using Field = float (*)(glm::vec3 point, int channel);

constexpr float kPi = std::numbers::pi_v<float>;

/// Goes smoothly from 1 inside a surface to 0 outside. A sharper edge would show the steps as rings.
float solid(float signedDistance, float width) {
    const float t = std::clamp(0.5F - signedDistance / width, 0.0F, 1.0F);
    return t * t * (3 - 2 * t);
}

glm::vec2 eighthPower(glm::vec2 complex) {
    for (int i = 0; i < 3; ++i) {
        complex = {complex.x * complex.x - complex.y * complex.y, 2 * complex.x * complex.y};
    }
    return complex;
}

/// A triply periodic minimal surface, thickened and cut to a ball.
float gyroid(glm::vec3 point, int /*channel*/) {
    constexpr float kFrequency = 2.6F * kPi;
    const glm::vec3 p = point * kFrequency;
    const float surface =
        std::sin(p.x) * std::cos(p.y) + std::sin(p.y) * std::cos(p.z) + std::sin(p.z) * std::cos(p.x);
    const float radius = glm::length(point);
    return solid(std::abs(surface) / (1.5F * kFrequency) - 0.04F, 0.09F) * solid(radius - 0.96F, 0.09F) *
           (0.45F + 0.55F * radius * radius);
}

/// The fractal of the eighth power, by its distance estimate.
float mandelbulb(glm::vec3 point, int /*channel*/) {
    const glm::vec3 start = point * 1.17F;
    glm::vec3 z = start;
    float radius = glm::length(z);
    float derivative = 1;
    for (int iteration = 0; iteration < 4 && radius < 2; ++iteration) {
        const float fromAxis = std::max(std::sqrt(z.x * z.x + z.y * z.y), 1e-12F);
        const glm::vec2 polar = eighthPower({z.z, fromAxis});
        const glm::vec2 azimuth = eighthPower(glm::vec2(z) / fromAxis);
        const float cubed = radius * radius * radius;
        derivative = 8 * cubed * cubed * radius * derivative + 1;
        z = glm::vec3(azimuth * polar.y, polar.x) + start;
        radius = glm::length(z);
    }
    const float distance = 0.5F * std::log(std::max(radius, 1e-6F)) * radius / derivative;
    return solid(distance - 0.004F, 0.035F) * (0.3F + 0.7F * glm::dot(point, point));
}

/// Hydrogen's 5f orbital with m = 2: the wave function's positive lobes, then its negative ones.
float orbital(glm::vec3 point, int channel) {
    constexpr float kBohrRadii = 62;
    const glm::vec3 p = point * (kBohrRadii * 2 / 5);
    const float rho = glm::length(p);
    const float wave = p.x * p.y * p.z * (8 - rho) * std::exp(-rho / 2) / 7;
    return std::sqrt(std::max(channel == 0 ? wave : -wave, 0.0F));
}

/// Reads a volume by sampling a field.
class FieldReader final : public VolumeReader {
public:
    FieldReader(Field field, std::int64_t side, std::vector<ChannelLabel> channels)
        : field_(field),
          header_{.format = "generated",
                  .levels = {{.size = {side, side, side}}},
                  .channels = std::max(1, static_cast<int>(channels.size())),
                  .type = ScalarType::UInt16,
                  .channelLabels = std::move(channels)} {}

    [[nodiscard]] const VolumeHeader& header() const override { return header_; }

    void read(const Region& region, const PlaneSink& sink) const override {
        constexpr std::int64_t kPlanesPerBatch = 16;
        const VoxelBox& box = region.box;
        std::vector<std::uint16_t> voxels;
        for (std::int64_t first = 0; first < box.size[2]; first += kPlanesPerBatch) {
            const std::int64_t planes = std::min(kPlanesPerBatch, box.size[2] - first);
            voxels.resize(box.size[0] * box.size[1] * planes);
            tbb::parallel_for(std::int64_t{0}, box.size[1] * planes, [&](std::int64_t row) {
                const std::int64_t y = box.origin[1] + row % box.size[1];
                const std::int64_t z = box.origin[2] + first + row / box.size[1];
                for (std::int64_t x = 0; x < box.size[0]; ++x) {
                    voxels[row * box.size[0] + x] =
                        valueAt(glm::vec3(box.origin[0] + x, y, z), region.channel);
                }
            });
            sink({first, planes, std::as_bytes(std::span(voxels))});
        }
    }

private:
    [[nodiscard]] std::uint16_t valueAt(glm::vec3 index, int channel) const {
        const glm::vec3 point =
            (index + 0.5F) * (2.0F / static_cast<float>(header_.levels[0].size[0])) - 1.0F;
        return static_cast<std::uint16_t>(std::clamp(field_(point, channel), 0.0F, 1.0F) * 4095);
    }

    Field field_;
    VolumeHeader header_;
};

FixedVolume generate(const std::string& id, std::string name, Field field, std::int64_t side,
                     std::vector<ChannelLabel> channels = {}) {
    auto reader = std::make_unique<FieldReader>(field, side, std::move(channels));
    return {std::move(name), std::make_shared<Volume>(Volume{id, "generated " + id, std::move(reader)})};
}

}  // namespace

const std::vector<FixedVolume>& generatedVolumes() {
    static const std::vector<FixedVolume> volumes{
        generate("gyroid", "Gyroid", gyroid, 256),
        generate("mandelbulb", "Mandelbulb", mandelbulb, 256),
        generate("orbital", "Hydrogen 5f orbital", orbital, 128,
                 {{"Positive", glm::dvec3(1, 0.55, 0.2)}, {"Negative", glm::dvec3(0.25, 0.65, 1)}}),
    };
    return volumes;
}

}  // namespace voxcast
