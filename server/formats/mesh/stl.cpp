#include <cstring>
#include <numeric>

#include "formats/mesh/polygons.h"
#include "formats/mesh/words.h"
#include "render/base/open_text.h"

namespace voxcast {
namespace {

constexpr std::size_t kCommentBytes = 80;
constexpr std::size_t kHeaderBytes = 84;
constexpr std::size_t kTriangleBytes = 50;

/// Tells text from a truncated binary file, which may also start with "solid" but has a zero byte in its
/// count.
bool isText(const Source& source, std::string_view content) {
    return content.substr(0, kHeaderBytes).find('\0') == std::string_view::npos &&
           isKeyword(Words(source, content).next().substr(0, 5), "solid");
}

Polygons parseText(const Source& source, std::string_view content) {
    Polygons polygons;
    Words words(source, content);
    std::uint32_t corners = 0;
    bool ended = false;
    for (std::string_view word = words.next(); !word.empty(); word = words.next()) {
        if (isKeyword(word, "vertex")) {
            polygons.vertices.push_back(words.point());
            stopNowAndThen(polygons.vertices.size());
            ++corners;
            ended = false;
        } else if (isKeyword(word, "endloop")) {
            if (corners < 3)
                source.reject("facet {} has {} vertices", polygons.faceSizes.size() + 1, corners);
            polygons.faceSizes.push_back(std::exchange(corners, 0));
            checkTriangleCount(source, polygons.faceSizes.size());
        } else if (isKeyword(word, "solid")) {
            polygons.noteComment(words.line());
            ended = false;
        } else if (isKeyword(word.substr(0, 8), "endsolid") ||
                   (isKeyword(word, "end") && isKeyword(words.next(), "solid"))) {
            words.line();
            ended = true;
        }
    }
    if (!ended || corners > 0) source.reject("the file is truncated: it does not end with \"endsolid\"");
    return polygons;
}

Polygons parseBinary(std::string_view content, std::size_t triangles) {
    Polygons polygons;
    polygons.noteComment(content.substr(0, kCommentBytes));
    polygons.faceSizes.assign(triangles, 3);
    polygons.vertices.reserve(3 * triangles);
    for (std::size_t triangle = 0; triangle < triangles; ++triangle) {
        stopNowAndThen(triangle);
        float normalAndCorners[4][3];
        std::memcpy(normalAndCorners, &content[kHeaderBytes + triangle * kTriangleBytes],
                    sizeof normalAndCorners);
        for (const auto& corner : std::span(normalAndCorners).subspan(1)) {
            polygons.vertices.emplace_back(corner[0], corner[1], corner[2]);
        }
    }
    return polygons;
}

/// Returns the number of triangles in a binary file, or nothing for a text file. Throws if it is neither.
std::optional<std::uint32_t> binaryTriangles(const Source& source, std::string_view head,
                                             std::uint64_t fileBytes) {
    std::uint32_t triangles = 0;
    if (head.size() >= kHeaderBytes) std::memcpy(&triangles, &head[kCommentBytes], sizeof triangles);
    const std::uint64_t binaryBytes = kHeaderBytes + std::uint64_t{triangles} * kTriangleBytes;
    // The letters of a text file, read as a count, call for more bytes than a mesh file may have.
    if (fileBytes >= binaryBytes) return triangles;
    if (isText(source, openText(head, source.name()))) return std::nullopt;
    source.reject("the file is truncated, or is not STL: its header calls for {} bytes, but it has {}",
                  binaryBytes, fileBytes);
}

}  // namespace

void checkStlHeader(const Source& source, std::string_view head, std::uint64_t fileBytes) {
    checkTriangleCount(source, binaryTriangles(source, head, fileBytes).value_or(0));
}

Polygons parseStl(const Source& source, std::string_view content) {
    const std::optional<std::uint32_t> triangles = binaryTriangles(source, content, content.size());
    Polygons polygons =
        triangles ? parseBinary(content, *triangles) : parseText(source, openText(content, source.name()));
    polygons.corners.resize(polygons.vertices.size());
    std::iota(polygons.corners.begin(), polygons.corners.end(), 0);
    return polygons;
}

}  // namespace voxcast
