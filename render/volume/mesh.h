#pragma once

#include <cstdint>
#include <functional>
#include <glm/vec3.hpp>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace voxcast {

/// A surface of triangles.
struct Mesh {
    /// The bounds, in the file's coordinates.
    glm::dvec3 low{};
    glm::dvec3 high{};
    /// Relative to `low`, so that far-away coordinates keep their precision.
    std::vector<glm::vec3> positions;
    /// One for each position.
    std::vector<glm::vec3> normals;
    /// Three for each triangle.
    std::vector<std::uint32_t> indices;

    [[nodiscard]] std::size_t bytes() const {
        return std::span(positions).size_bytes() + std::span(normals).size_bytes() +
               std::span(indices).size_bytes();
    }
};

using MeshPtr = std::shared_ptr<const Mesh>;

/// An opened mesh: its bounds and size are known, and none of its triangles need be in memory.
struct MeshFile {
    /// Differs between any two contents, so it keys the triangles in the cache.
    std::string version;
    glm::dvec3 low{};
    glm::dvec3 high{};
    std::size_t triangles = 0;
    std::size_t bytes = 0;
    /// Waits for the disk, and throws if the file has changed.
    std::function<Mesh()> read;
};

using MeshFilePtr = std::shared_ptr<const MeshFile>;

struct LoadedMesh {
    MeshFilePtr file;
    Mesh triangles;
};

/// Opening a mesh reads all of it. This is given the result, so that the first frame need not read it again.
using MeshSink = std::function<void(LoadedMesh)>;

}  // namespace voxcast
