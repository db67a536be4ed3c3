#pragma once

#include <string>

#include "formats/storage/source.h"
#include "render/volume/mesh.h"

namespace voxcast {

/// Returns "stl", "ply" or "obj", or else an empty string. It goes by the file's name, since two of the
/// formats have no signature.
std::string meshFormatOf(const Source& source);

/// Reads the whole file and no other. The file's own normals, colours and materials are not used.
Mesh readMesh(const InputFile& file);

}  // namespace voxcast
