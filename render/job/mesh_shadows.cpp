#include "render/job/mesh_shadows.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/sampling/trilinear.h"
#include "render/base/cancellation.h"
#include "render/cache/occlusion_layout.h"

namespace voxcast {
namespace {

/// The optical depth of an opaque mesh. It fills a cell even if that holds only half a cell's worth of it.
constexpr double kOpaqueDepth = 6;
/// A triangle is cut into pieces of about this many cells a side.
constexpr double kPieceSide = 0.4;
/// If there would be many more pieces than this, they are made larger, which bounds the time.
constexpr double kMostPieces = 1 << 23;

/// A triangle in the cells of a grid.
struct Triangle {
    std::array<glm::dvec3, 3> corners;

    /// It is swept from the corner opposite its shortest side, so that a sliver needs few pieces.
    explicit Triangle(const std::array<glm::dvec3, 3>& given) : corners(given) {
        for (int turn = 0; turn < 2 && base() > std::min(side(1), side(2)); ++turn)
            std::ranges::rotate(corners, corners.begin() + 1);
    }

    [[nodiscard]] double side(int to) const { return glm::distance(corners[0], corners[to]); }
    [[nodiscard]] double base() const { return glm::distance(corners[1], corners[2]); }
    [[nodiscard]] double area() const {
        return glm::length(glm::cross(corners[1] - corners[0], corners[2] - corners[0])) / 2;
    }
    /// Returns how many pieces it has along the sweep and across it.
    [[nodiscard]] glm::dvec2 pieces(double pieceSide) const {
        return glm::max(glm::ceil(glm::dvec2(std::max(side(1), side(2)), base()) / pieceSide), 1.0);
    }
};

/// Calls `visit` with each of the mesh's triangles, or with the parts of it that reach into the grid.
template <typename Visit>
void forEachTriangle(const MeshDraw& draw, const kernels::OcclusionGrid& grid, const Visit& visit) {
    const Mesh& mesh = *draw.mesh;
    const glm::dvec3 size(grid.cells);
    std::vector<glm::dvec3> polygon;
    std::vector<glm::dvec3> uncut;
    for (std::size_t first = 0; first + 3 <= mesh.indices.size(); first += 3) {
        if (first % (3 << 16) == 0) stopIfUnwanted();
        polygon.clear();
        bool inside = true;
        for (const std::uint32_t index : std::span(mesh.indices).subspan(first, 3)) {
            const glm::dvec3 inScene(draw.meshToScene *
                                     glm::dvec4(mesh.low + glm::dvec3(mesh.positions[index]), 1));
            const glm::dvec3 at =
                polygon.emplace_back((inScene - glm::dvec3(grid.corner)) / double{grid.cellSide});
            inside = inside && at == glm::clamp(at, glm::dvec3(0), size);
        }
        // This is Sutherland and Hodgman's clipping, by each of the grid's faces.
        for (int face = 0; face < 6 && !inside; ++face) {
            const auto height = [&](const glm::dvec3& at) {
                return face < 3 ? at[face] : size[face - 3] - at[face - 3];
            };
            std::swap(polygon, uncut);
            polygon.clear();
            for (std::size_t i = 0; i < uncut.size(); ++i) {
                const glm::dvec3& from = uncut[i];
                const glm::dvec3& to = uncut[(i + 1) % uncut.size()];
                if (height(from) >= 0) polygon.push_back(from);
                if (height(from) * height(to) < 0)
                    polygon.push_back(glm::mix(from, to, height(from) / (height(from) - height(to))));
            }
        }
        for (std::size_t i = 2; i < polygon.size(); ++i) {
            // Coordinates that overflow give no area to speak of, and must not decide a count of pieces.
            const Triangle triangle({polygon[0], polygon[i - 1], polygon[i]});
            if (triangle.side(1) + triangle.side(2) < 4 * glm::length(size)) visit(triangle);
        }
    }
}

/// Shares an optical depth between the eight nearest cells, which keeps the pattern of the pieces from
/// showing.
void spread(double depth, const glm::dvec3& at, glm::ivec3 cells, std::vector<float>& depths) {
    const glm::dvec3 first = glm::floor(at - 0.5);
    for (int i = 0; i < 8; ++i) {
        const glm::ivec3 cell = glm::ivec3(first) + kernels::cornerOf(i);
        const glm::dvec3 shares = 1.0 - glm::abs(at - 0.5 - glm::dvec3(cell));
        depths[kernels::linearIndex(glm::clamp(cell, glm::ivec3(0), cells - 1), cells)] +=
            static_cast<float>(depth * shares.x * shares.y * shares.z);
    }
}

}  // namespace

kernels::OcclusionGrid occlusionGridAround(const glm::dvec3& extent, double voxelSide,
                                           std::span<const MeshDraw> draws) {
    // A vast mesh, such as a floor, must not make the cells too coarse for the layers.
    const double reach = std::max({extent.x, extent.y, extent.z});
    glm::dvec3 low = extent / -2.0;
    glm::dvec3 high = extent / 2.0;
    for (const MeshDraw& draw : draws) {
        for (int i = 0; i < 8; ++i) {
            const glm::dvec3 corner =
                glm::mix(draw.mesh->low, draw.mesh->high, glm::dvec3(kernels::cornerOf(i)));
            const glm::dvec3 at =
                glm::clamp(glm::dvec3(draw.meshToScene * glm::dvec4(corner, 1)), -reach, reach);
            // The margin keeps a flat mesh from lying in the grid's own face.
            low = glm::min(low, at - voxelSide / 2);
            high = glm::max(high, at + voxelSide / 2);
        }
    }
    kernels::OcclusionGrid grid = occlusionGridFor(high - low, voxelSide);
    grid.corner += glm::vec3((low + high) / 2.0);
    return grid;
}

std::vector<float> meshDepthsIn(const kernels::OcclusionGrid& grid, std::span<const MeshDraw> draws) {
    glm::dvec2 wanted(0);
    for (const MeshDraw& draw : draws) {
        forEachTriangle(draw, grid, [&](const Triangle& triangle) {
            const glm::dvec2 pieces = triangle.pieces(kPieceSide);
            wanted += glm::dvec2(pieces.x, pieces.x * (pieces.y - 1));
        });
    }
    // The pieces along slivers fall only in proportion to their side, and those of areas with its square.
    const double pieceSide =
        kPieceSide * std::max({1.0, wanted.x / (4 * kMostPieces), std::sqrt(wanted.y / kMostPieces)});

    // Each piece adds its area to the cells. A ray that crosses a surface at right angles then gathers the
    // surface's own depth, however the surface lies in the grid.
    std::vector<float> depths(kernels::elementCount(grid.cells));
    for (const MeshDraw& draw : draws) {
        const double depth = std::min(kOpaqueDepth, -std::log1p(-double{draw.color.w}));
        forEachTriangle(draw, grid, [&](const Triangle& triangle) {
            const glm::ivec2 pieces(triangle.pieces(pieceSide));
            const auto& [tip, left, right] = triangle.corners;
            const double widest = 2 * depth * triangle.area() / pieces.x / pieces.y;
            for (int row = 0; row < pieces.x; ++row) {
                const double along = (row + 0.5) / pieces.x;
                for (int column = 0; column < pieces.y; ++column) {
                    const glm::dvec3 at =
                        glm::mix(tip, glm::mix(left, right, (column + 0.5) / pieces.y), along);
                    spread(widest * along, at, grid.cells, depths);
                }
            }
        });
    }
    return depths;
}

}  // namespace voxcast
