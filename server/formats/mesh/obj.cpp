#include "formats/mesh/polygons.h"
#include "formats/mesh/words.h"

namespace voxcast {
namespace {

/// Reads a face, each corner of which is VERTEX/TEXTURE/NORMAL. Vertices count from 1, or back from the
/// latest if negative.
void addFace(const Source& source, Words& words, Polygons& polygons) {
    const std::size_t face = polygons.faceSizes.size() + 1;
    std::uint32_t size = 0;
    for (std::string_view word = words.next(); !word.empty(); word = words.next(), ++size) {
        const std::int64_t number = text::parse<std::int32_t>(word.substr(0, word.find('/'))).value_or(0);
        const std::int64_t vertex = number < 0 ? std::ssize(polygons.vertices) + number : number - 1;
        if (vertex < 0) source.reject("face {} has the bad vertex index {}", face, text::excerpt(word));
        polygons.corners.push_back(static_cast<std::uint32_t>(vertex));
    }
    if (size < 3) source.reject("face {} has {} vertices: the file is truncated or damaged", face, size);
    polygons.faceSizes.push_back(size);
    checkTriangleCount(source, polygons.corners.size() - 2 * face);
}

}  // namespace

Polygons parseObj(const Source& source, std::string_view content) {
    Polygons polygons;
    Words lines(source, content);
    std::string statement;
    for (std::size_t step = 0; !lines.rest().empty(); ++step) {
        stopNowAndThen(step);
        const std::string_view line = lines.line();
        lines.skip("\n");
        const std::size_t comment = line.find('#');
        if (comment != std::string_view::npos) polygons.noteComment(line.substr(comment));
        statement += line.substr(0, comment);

        Words words(source, statement);
        const std::string_view keyword = words.next();
        const bool vertex = isKeyword(keyword, "v");
        const bool face = isKeyword(keyword, "f");
        // A backslash continues only vertices and faces, since other statements may end in a Windows path.
        if ((vertex || face) && statement.ends_with('\\')) {
            statement.back() = ' ';
            continue;
        }
        if (vertex) polygons.vertices.push_back(words.point());
        if (face) addFace(source, words, polygons);
        statement.clear();
    }
    if (!statement.empty()) source.reject("the file is truncated: its last line is unfinished");
    return polygons;
}

}  // namespace voxcast
