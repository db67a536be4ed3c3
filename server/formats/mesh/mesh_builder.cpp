#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "formats/mesh/polygons.h"

namespace voxcast {
namespace {

/// Faces that meet at less than 50 degrees are smoothed. That takes in the 45 degree steps of marching cubes,
/// and leaves a hexagon's edges sharp.
constexpr float kCreaseCosine = 0.643F;
/// More faces than this meet only at the hub of a fan, which can do with each face's own normal.
constexpr std::size_t kMostSmoothedFaces = 64;
constexpr double kLargestCoordinate = 1e30;
constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

void check(const Source& source, const Polygons& polygons) {
    const std::size_t count = polygons.vertices.size();
    if (polygons.corners.empty()) {
        if (count == 0) source.reject("it holds no triangles");
        refusePointCloud(source, count);
    }
    for (std::size_t vertex = 0; vertex < count; ++vertex) {
        for (const int axis : {0, 1, 2}) {
            const double value = polygons.vertices[vertex][axis];
            if (std::abs(value) <= kLargestCoordinate) continue;
            source.reject("vertex {} has the coordinate {}, which is not finite or is too large", vertex + 1,
                          value);
        }
    }
    if (const std::size_t last = std::ranges::max(polygons.corners); last >= count) {
        source.reject("a face has a bad vertex index: it needs {} vertices, and there are {}", last + 1,
                      count);
    }
}

std::size_t hashOf(const glm::vec3& position) {
    std::uint64_t hash = 0;
    for (const int axis : {0, 1, 2}) {
        // Adding zero turns -0 into 0, so that equal positions hash alike.
        hash = (hash ^ std::bit_cast<std::uint32_t>(position[axis] + 0.0F)) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32U;
    }
    return hash;
}

/// Returns a mesh with one vertex for each distinct position, and no normals yet.
Mesh weld(const std::vector<glm::dvec3>& vertices, std::vector<std::uint32_t> triangles) {
    Mesh mesh{.low = glm::dvec3(kLargestCoordinate), .high = glm::dvec3(-kLargestCoordinate)};
    for (const std::uint32_t vertex : triangles) {
        mesh.low = glm::min(mesh.low, vertices[vertex]);
        mesh.high = glm::max(mesh.high, vertices[vertex]);
    }
    // The hash table is a flat array, since std::unordered_map would take longer than all the rest of
    // loading.
    std::vector<std::uint32_t> slots(std::bit_ceil(vertices.size() + vertices.size() / 4 + 1), kNone);
    const std::size_t mask = slots.size() - 1;
    std::size_t step = 0;
    for (std::uint32_t& vertex : triangles) {
        stopNowAndThen(++step);
        const glm::vec3 position(vertices[vertex] - mesh.low);
        std::size_t slot = hashOf(position) & mask;
        while (slots[slot] != kNone && mesh.positions[slots[slot]] != position) slot = (slot + 1) & mask;
        if (slots[slot] == kNone) {
            slots[slot] = static_cast<std::uint32_t>(mesh.positions.size());
            mesh.positions.push_back(position);
        }
        vertex = slots[slot];
    }
    mesh.indices = std::move(triangles);
    return mesh;
}

/// A triangle seen from one of its corners, which is a place in Mesh::indices.
struct Wedge {
    glm::dvec3 first;
    glm::dvec3 second;

    Wedge(const Mesh& mesh, std::size_t corner) {
        const auto at = [&](std::size_t step) {
            return glm::dvec3(mesh.positions[mesh.indices[corner - corner % 3 + (corner + step) % 3]]);
        };
        first = at(1) - at(0);
        second = at(2) - at(0);
    }

    [[nodiscard]] glm::dvec3 areaVector() const { return glm::cross(first, second); }
};

void dropTrianglesWithoutArea(Mesh& mesh) {
    std::size_t kept = 0;
    for (std::size_t first = 0; first < mesh.indices.size(); first += 3) {
        stopNowAndThen(first);
        if (Wedge(mesh, first).areaVector() == glm::dvec3(0)) continue;
        for (const std::size_t step : {0, 1, 2}) mesh.indices[kept++] = mesh.indices[first + step];
    }
    mesh.indices.resize(kept);
}

/// Lists the corners that meet at each vertex.
class CornersByVertex {
public:
    explicit CornersByVertex(const Mesh& mesh)
        : starts_(mesh.positions.size() + 1), corners_(mesh.indices.size()) {
        for (const std::uint32_t vertex : mesh.indices) ++starts_[vertex];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (std::uint32_t corner = 0; corner < corners_.size(); ++corner) {
            stopNowAndThen(corner);
            corners_[--starts_[mesh.indices[corner]]] = corner;
        }
    }

    std::span<const std::uint32_t> operator[](std::size_t vertex) const {
        return std::span(corners_).subspan(starts_[vertex], starts_[vertex + 1] - starts_[vertex]);
    }

private:
    std::vector<std::uint32_t> starts_;
    std::vector<std::uint32_t> corners_;
};

/// What a face adds to the normals at one of its vertices. Weighing by area keeps a flat face flat beside
/// its bevel, and weighing by angle makes it not matter how a face was cut into triangles.
struct Share {
    glm::vec3 normal;
    glm::dvec3 weighted;
};

Share shareOf(const Wedge& wedge) {
    const glm::dvec3 area = wedge.areaVector();
    const double size = glm::length(area);
    if (size == 0) return {};
    return {area / size, area * std::atan2(size, glm::dot(wedge.first, wedge.second))};
}

glm::dvec3 smoothedNormal(const Share& own, const std::vector<Share>& shares) {
    if (shares.size() > kMostSmoothedFaces) return own.weighted;
    glm::dvec3 sum{};
    for (const Share& other : shares) {
        if (glm::dot(own.normal, other.normal) > kCreaseCosine) sum += other.weighted;
    }
    return sum;
}

/// Splits each vertex into as many as it has distinct normals.
Mesh withNormals(const Mesh& welded) {
    Mesh mesh{.low = welded.low, .high = welded.high};
    mesh.indices.resize(welded.indices.size());
    const CornersByVertex cornersAt(welded);
    std::vector<Share> shares;
    std::vector<glm::dvec3> made;
    for (std::size_t vertex = 0; vertex < welded.positions.size(); ++vertex) {
        stopNowAndThen(vertex);
        const std::span corners = cornersAt[vertex];
        shares.clear();
        for (const std::uint32_t corner : corners) shares.push_back(shareOf(Wedge(welded, corner)));
        made.clear();
        for (std::size_t i = 0; i < corners.size(); ++i) {
            if (made.size() == kMostSmoothedFaces) made.clear();
            const glm::dvec3 normal = smoothedNormal(shares[i], shares);
            const std::size_t found = std::ranges::find(made, normal) - made.begin();
            mesh.indices[corners[i]] = static_cast<std::uint32_t>(mesh.normals.size() - made.size() + found);
            if (found < made.size()) continue;
            made.push_back(normal);
            mesh.positions.push_back(welded.positions[vertex]);
            mesh.normals.emplace_back(glm::length(normal) > 0 ? glm::normalize(normal) : glm::dvec3(0, 0, 1));
        }
    }
    return mesh;
}

}  // namespace

void refusePointCloud(const Source& source, std::uint64_t vertices) {
    source.fail(ErrorKind::Unsupported, "it is a point cloud: it has {} vertices but no faces", vertices);
}

Mesh buildMesh(const Source& source, Polygons polygons) {
    check(source, polygons);
    if (polygons.ras) {
        for (glm::dvec3& vertex : polygons.vertices) vertex *= glm::dvec3(-1, -1, 1);
    }
    Mesh welded = weld(polygons.vertices, triangulate(source, polygons));
    polygons = {};
    dropTrianglesWithoutArea(welded);
    if (welded.indices.empty()) source.reject("none of its faces has any area");
    return withNormals(welded);
}

}  // namespace voxcast
