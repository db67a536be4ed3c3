#pragma once

#include <cmath>
#include <limits>

#include <glm/geometric.hpp>

#include "support.h"

// Volumes and views whose pictures can be worked out on paper.
namespace voxcast::testing {

/// The PSNR of equal images.
inline constexpr double kIdentical = std::numeric_limits<double>::infinity();
/// This tolerance allows for rounding to a byte, and for the half floats of the transfer table.
inline constexpr double kTolerance = 0.7;
inline constexpr glm::dvec3 kWhite(1);
inline constexpr glm::dvec3 kRed(1, 0, 0);
inline constexpr glm::dvec3 kGreen(0, 1, 0);
inline constexpr glm::dvec3 kBlue(0, 0, 1);

inline void expectColor(const Image& image, int x, int y, glm::dvec3 color, double tolerance = kTolerance) {
    for (int channel = 0; channel < 3; ++channel) {
        EXPECT_NEAR(image.pixel(x, y)[channel], 255 * color[channel], tolerance)
            << "channel " << channel << " of pixel " << x << ", " << y;
    }
}

/// Returns the display value of path-traced light below the tone curve's shoulder.
inline double toDisplay(double linear) {
    return std::pow(linear, 1 / 2.2);
}

inline double absorbed(double opacity, double length) {
    return 1 - std::pow(1 - opacity, length);
}

/// Makes a uniform volume of 8 by 8 by 20 voxels. blockView() looks along its length.
inline VolumePtr uniformBlock(ScalarType type = ScalarType::UInt8) {
    return makeVolume({8, 8, 20}, type, [](glm::dvec3) { return 100; });
}

inline View blockView(glm::dvec3 color, double opacity) {
    View view = viewAlongZ({3.5, 3.5, 9.5}, 16, 16);
    view.opacityDistance = 1;
    view.layers = {{layerOf(color, {{0, opacity}})}};
    return view;
}

inline constexpr double kRadius = 20;
inline constexpr glm::dvec3 kCentre(31.5);

/// Each voxel holds its distance from the centre of a box 64 units wide.
inline VolumePtr distanceField(glm::dvec3 spacing = glm::dvec3(1)) {
    const glm::dvec3 size = 64.0 / spacing;
    VolumeHeader header = makeHeader({std::lround(size.x), std::lround(size.y), std::lround(size.z)},
                                     ScalarType::Float32, spacing);
    const glm::dvec3 origin = spacing / 2.0 - 0.5;
    header.levels[0].indexToWorld[3] = glm::dvec4(origin, 1);
    return makeVolume(header,
                      [=](glm::dvec3 index) { return glm::distance(origin + index * spacing, kCentre); });
}

/// Makes a mesh of one parallelogram, which reaches `u` and `v` to either side of its centre.
inline MeshFilePtr sheetMesh(glm::dvec3 centre, glm::dvec3 u, glm::dvec3 v) {
    static std::atomic<int> count = 0;
    const glm::dvec3 half = glm::abs(u) + glm::abs(v);
    const Mesh mesh{centre - half,
                    centre + half,
                    {half - u - v, half + u - v, half - u + v, half + u + v},
                    std::vector<glm::vec3>(4, glm::normalize(glm::cross(u, v))),
                    {0, 1, 2, 2, 1, 3}};
    return std::make_shared<const MeshFile>(MeshFile{"sheet " + std::to_string(++count), mesh.low, mesh.high,
                                                     2, mesh.bytes(), [mesh] { return Mesh(mesh); }});
}

/// The share of the pixels that are not black.
inline double coverage(const Image& image) {
    int shown = 0;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            const std::uint8_t* pixel = image.pixel(x, y);
            if (pixel[0] + pixel[1] + pixel[2] > 0) ++shown;
        }
    }
    return static_cast<double>(shown) / image.width() / image.height();
}

/// Returns the colour of a surface under the default light, as a camera of viewAlongZ() sees it.
inline glm::dvec3 phong(glm::dvec3 color, glm::dvec3 normal) {
    const glm::dvec3 light = glm::normalize(glm::dvec3(-0.3, 0.4, 1));
    const double highlight = std::max(0.0, glm::reflect(-light, normal).z);
    return color * (0.25 + 0.75 * std::max(0.0, glm::dot(normal, light))) + 0.2 * std::pow(highlight, 16);
}

/// Returns the point at which the ray of a pixel of viewAlongZ() reaches the target's z.
inline glm::dvec3 pointOf(const View& view, int x, int y) {
    const double side = *view.camera.height / view.settings.size[1];
    return *view.camera.target +
           side * glm::dvec3(x + 0.5 - view.settings.size[0] / 2.0, view.settings.size[1] / 2.0 - y - 0.5, 0);
}

}  // namespace voxcast::testing
