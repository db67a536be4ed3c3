#pragma once

#include "render/cache/resource_cache.h"
#include "render/volume/mesh.h"

// Meshes in the cache. The pointers that these give are leases.
namespace voxcast {

std::string cacheKeyOf(const MeshFile& file);

/// What it takes of the budget: its triangles, and OpenGL's copy on each lane that may draw it.
std::size_t residentBytesOf(const MeshFile& file);

/// Null unless it is resident.
MeshPtr findMesh(ResourceCache& cache, const MeshFile& file);

MeshPtr insertMesh(ResourceCache& cache, LoadedMesh mesh, ResourceCache::Reservation reservation);

}  // namespace voxcast
