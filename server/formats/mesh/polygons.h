#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/storage/source.h"
#include "render/base/cancellation.h"
#include "render/base/text.h"
#include "render/volume/mesh.h"

namespace voxcast {

/// A mesh as its file gives it, not yet checked.
struct Polygons {
    std::vector<glm::dvec3> vertices;
    /// The vertex numbers of one face after another, counted from 0.
    std::vector<std::uint32_t> corners;
    /// How many corners each face has.
    std::vector<std::uint32_t> faceSizes;
    bool ras = false;

    /// Notes whether a comment says that the coordinates are RAS, as 3D Slicer's comments do.
    void noteComment(std::string_view comment) {
        ras = ras || text::lower(comment).find("space=ras") != std::string::npos;
    }
};

/// Throws if a mesh may not have `count` triangles. A face has one triangle at least.
void checkTriangleCount(const Source& source, std::uint64_t count);

[[noreturn]] void refusePointCloud(const Source& source, std::uint64_t vertices);

/// Lets a long loop be cancelled, at the cost of a test in one of its `step`s out of thousands.
inline void stopNowAndThen(std::size_t step) {
    if (step % 8192 == 0) stopIfUnwanted();
}

/// These two throw if the start of a file of `fileBytes` already shows that it cannot be read.
void checkStlHeader(const Source& source, std::string_view head, std::uint64_t fileBytes);
void checkPlyHeader(const Source& source, std::string_view head, std::uint64_t fileBytes);

Polygons parseStl(const Source& source, std::string_view content);
Polygons parsePly(const Source& source, std::string_view content);
Polygons parseObj(const Source& source, std::string_view content);

/// Returns three vertex numbers for each triangle. Every corner must be the number of a vertex.
std::vector<std::uint32_t> triangulate(const Source& source, const Polygons& polygons);

/// Checks the polygons, joins them where they share a position, and gives them normals.
Mesh buildMesh(const Source& source, Polygons polygons);

}  // namespace voxcast
