#include "render/cache/resident_mesh.h"

#include "render/schedule/scheduler.h"

namespace voxcast {
namespace {

MeshPtr trianglesOf(const std::shared_ptr<const LoadedMesh>& lease) {
    return lease ? MeshPtr(lease, &lease->triangles) : nullptr;
}

}  // namespace

MeshKey cacheKeyOf(const MeshFile& file) {
    return MeshKey::of(file.version);
}

std::size_t residentBytesOf(const MeshFile& file) {
    return file.bytes * (1 + kMostLongLanes);
}

MeshPtr findMesh(ResourceCache& cache, const MeshFile& file) {
    return trianglesOf(cache.find(cacheKeyOf(file)));
}

MeshPtr insertMesh(ResourceCache& cache, LoadedMesh mesh, ResourceCache::Reservation reservation) {
    MeshKey key = cacheKeyOf(*mesh.file);
    return trianglesOf(
        cache.insert(std::move(key), ResourceCache::Kind::Texture, std::move(mesh), std::move(reservation)));
}

}  // namespace voxcast
