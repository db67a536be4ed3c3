#include <algorithm>

#include <glm/geometric.hpp>

#include "formats/mesh/polygons.h"

namespace voxcast {
namespace {

constexpr std::size_t kMostTriangles = 20'000'000;
/// Concave faces are limited because the time to cut one grows at least with the square of its corners.
constexpr std::size_t kMostConcaveCorners = 2048;

/// A face that need not be convex or quite flat, and from which triangles are cut.
class Face {
public:
    Face(const std::vector<glm::dvec3>& vertices, std::span<const std::uint32_t> corners)
        : vertices_(vertices), corners_(corners.begin(), corners.end()) {
        for (std::size_t i = 1; i + 1 < size(); ++i) normal_ += glm::cross(at(i) - at(0), at(i + 1) - at(0));
    }

    [[nodiscard]] std::size_t size() const { return corners_.size(); }

    /// Returns whether triangles from the first corner cover the face without folding over.
    [[nodiscard]] bool isFan() const {
        for (std::size_t i = 1; i + 1 < size(); ++i) {
            if (turn(at(0), at(i), at(i + 1)) < 0) return false;
        }
        return true;
    }

    void addFan(std::vector<std::uint32_t>& triangles) const {
        for (std::size_t i = 1; i + 1 < size(); ++i) {
            triangles.insert(triangles.end(), {corners_[0], corners_[i], corners_[i + 1]});
        }
    }

    /// Cuts off corners until a triangle is left. It stops early at a face that crosses itself and has no
    /// corner to cut.
    void clipEars(std::vector<std::uint32_t>& triangles) {
        for (std::size_t i = 0, misses = 0; size() > 3 && misses < size(); i = (i + 1) % size()) {
            stopIfUnwanted();
            if (!isEar(i)) {
                ++misses;
                continue;
            }
            triangles.insert(triangles.end(), {corner(i), corner(i + 1), corner(i + 2)});
            corners_.erase(corners_.begin() + static_cast<std::ptrdiff_t>((i + 1) % size()));
            misses = 0;
        }
    }

private:
    [[nodiscard]] std::uint32_t corner(std::size_t i) const { return corners_[i % size()]; }
    [[nodiscard]] const glm::dvec3& at(std::size_t i) const { return vertices_[corner(i)]; }

    [[nodiscard]] double turn(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) const {
        return glm::dot(glm::cross(b - a, c - a), normal_);
    }

    /// Returns whether the triangle of three corners from `first` on lies within the face.
    [[nodiscard]] bool isEar(std::size_t first) const {
        const glm::dvec3& a = at(first);
        const glm::dvec3& b = at(first + 1);
        const glm::dvec3& c = at(first + 2);
        if (turn(a, b, c) <= 0) return turn(a, b, c) == 0;
        return std::ranges::none_of(corners_, [&](std::uint32_t other) {
            const glm::dvec3& p = vertices_[other];
            return turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && p != a && p != b &&
                   p != c;
        });
    }

    const std::vector<glm::dvec3>& vertices_;
    std::vector<std::uint32_t> corners_;
    glm::dvec3 normal_{};
};

}  // namespace

void checkTriangleCount(const Source& source, std::uint64_t count) {
    if (count > kMostTriangles)
        source.fail(ErrorKind::Limit, "it has at least {} triangles, and a mesh may have {}", count,
                    kMostTriangles);
}

std::vector<std::uint32_t> triangulate(const Source& source, const Polygons& polygons) {
    std::size_t count = 0;
    for (const std::uint32_t size : polygons.faceSizes) count += std::max(size, 2U) - 2;
    checkTriangleCount(source, count);
    std::vector<std::uint32_t> triangles;
    triangles.reserve(3 * count);
    std::span rest(polygons.corners);
    std::size_t step = 0;
    for (const std::uint32_t size : polygons.faceSizes) {
        stopNowAndThen(++step);
        const std::span corners = rest.first(size);
        rest = rest.subspan(size);
        if (size == 3) triangles.insert(triangles.end(), corners.begin(), corners.end());
        if (size <= 3) continue;
        Face face(polygons.vertices, corners);
        if (!face.isFan()) {
            if (size > kMostConcaveCorners) {
                source.fail(ErrorKind::Limit, "a concave face has {} corners; export the mesh as triangles",
                            size);
            }
            face.clipEars(triangles);
        }
        face.addFan(triangles);
    }
    return triangles;
}

}  // namespace voxcast
