#pragma once

#include "render/cache/resource_cache.h"
#include "render/volume/mesh.h"

// Meshes in the cache. The pointers that these give are leases.
namespace voxcast {

using MeshKey = CacheKey<LoadedMesh>;

MeshKey cacheKeyOf(const MeshFile& file);

/// What a mesh takes of the budget: its triangles, and OpenGL's copy on each lane that may draw it.
std::size_t residentBytesOf(const MeshFile& file);

/// Gives null unless the mesh is resident.
MeshPtr findMesh(ResourceCache& cache, const MeshFile& file);

MeshPtr insertMesh(ResourceCache& cache, LoadedMesh mesh, ResourceCache::Reservation reservation);

}  // namespace voxcast
