#include "formats/mesh/mesh_reader.h"

#include "formats/mesh/polygons.h"
#include "render/base/open_text.h"

namespace voxcast {
namespace {

constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 30U;

Polygons parse(const InputFile& file) {
    const Source& source = file.source();
    const std::string format = meshFormatOf(source);
    if (format.empty()) source.fail(ErrorKind::Unsupported, "a mesh must be an .stl, .ply or .obj file");
    if (file.size() > kMostBytes) source.fail(ErrorKind::Limit, "a mesh file may have at most 1 GiB");
    if (file.size() == 0) source.reject("the file is empty");
    constexpr std::size_t kHeadBytes = 64 << 10;
    if (format == "stl") checkStlHeader(source, file.head(kHeadBytes), file.size());
    if (format == "ply") checkPlyHeader(source, peekText(file.head(kHeadBytes)), file.size());
    const std::string content = file.head(file.size());
    if (format == "stl") return parseStl(source, content);
    const std::string_view text = openText(content, source.name());
    return format == "ply" ? parsePly(source, text) : parseObj(source, text);
}

}  // namespace

std::string meshFormatOf(const Source& source) {
    for (const std::string format : {"stl", "ply", "obj"}) {
        if (source.hasExtension("." + format)) return format;
    }
    return "";
}

Mesh readMesh(const InputFile& file) {
    return buildMesh(file.source(), parse(file));
}

}  // namespace voxcast
