#include "render/backend/gl/mesh_outline.h"

namespace voxcast {

std::vector<LineSegment> crossSection(const Mesh& mesh, const glm::dvec4& plane) {
    const auto heightOf = [&](const glm::dvec3& point) {
        return glm::dot(glm::dvec3(plane), point) + plane.w;
    };
    std::vector<std::uint8_t> above(mesh.positions.size());
    for (std::size_t i = 0; i < above.size(); ++i) above[i] = heightOf(mesh.positions[i]) > 0;

    const auto crossing = [&](const glm::dvec3& a, const glm::dvec3& b) {
        return glm::mix(a, b, heightOf(a) / (heightOf(a) - heightOf(b)));
    };
    std::vector<LineSegment> segments;
    for (std::size_t first = 0; first + 3 <= mesh.indices.size(); first += 3) {
        std::uint32_t alone = mesh.indices[first];
        std::uint32_t second = mesh.indices[first + 1];
        std::uint32_t third = mesh.indices[first + 2];
        if (above[alone] == above[second]) {
            if (above[alone] == above[third]) continue;
            std::swap(alone, third);
        } else if (above[alone] == above[third]) {
            std::swap(alone, second);
        }
        segments.push_back({crossing(mesh.positions[alone], mesh.positions[second]),
                            crossing(mesh.positions[alone], mesh.positions[third])});
    }
    return segments;
}

std::vector<LineSegment> clipped(std::vector<LineSegment> segments, const std::vector<glm::dvec4>& planes) {
    for (const glm::dvec4& plane : planes) {
        const auto heightOf = [&](const glm::dvec3& point) { return glm::dot(plane, glm::dvec4(point, 1)); };
        std::erase_if(segments, [&](const LineSegment& segment) {
            return heightOf(segment.from) < 0 && heightOf(segment.to) < 0;
        });
        for (auto& [from, to] : segments) {
            const double start = heightOf(from);
            const double end = heightOf(to);
            if (start < 0 || end < 0) (start < 0 ? from : to) = glm::mix(from, to, start / (start - end));
        }
    }
    return segments;
}

Mesh ribbonsAlong(const std::vector<LineSegment>& segments, const glm::dmat4& toPixels) {
    // Ends overlap by this many pixels, which closes the gaps at bends.
    constexpr double kOverlap = 0.5;
    const auto project = [&](const glm::dvec3& point) {
        const glm::dvec4 projected = toPixels * glm::dvec4(point, 1);
        return glm::dvec2(projected) / projected.w;
    };
    Mesh ribbons;
    for (const LineSegment& segment : segments) {
        const glm::dvec2 from = project(segment.from);
        const glm::dvec2 to = project(segment.to);
        if (!(glm::distance(from, to) > 0)) continue;
        const glm::dvec2 along = glm::normalize(to - from);
        const glm::dvec2 across(-along.y, along.x);
        const auto first = static_cast<std::uint32_t>(ribbons.positions.size());
        for (const glm::dvec2& end : {from - along * kOverlap, to + along * kOverlap}) {
            ribbons.positions.emplace_back(end - across, 0);
            ribbons.positions.emplace_back(end + across, 0);
        }
        for (const std::uint32_t corner : {0, 1, 2, 2, 1, 3}) ribbons.indices.push_back(first + corner);
    }
    ribbons.normals.assign(ribbons.positions.size(), {0, 0, 1});
    return ribbons;
}

}  // namespace voxcast
