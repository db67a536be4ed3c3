#pragma once

#include <string>

#include "formats/storage/source.h"
#include "render/volume/mesh.h"

namespace voxcast {

/// "stl", "ply" or "obj" by the file's name, since two of them have no signature; otherwise empty.
std::string meshFormatOf(const Source& source);

/// Reads the whole file and no other. Its own normals, colours and materials are not used.
Mesh readMesh(const InputFile& file);

}  // namespace voxcast
