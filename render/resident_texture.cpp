#include "render/resident_texture.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <vector>

#include "render/error.h"

namespace voxcast {
namespace {

/// Texture units filter 8- and 16-bit integers and floats. Signed integers are shifted to unsigned,
/// because the GPU reads their two lowest values as the same.
template <typename Stored>
using TexelFor = std::conditional_t<sizeof(Stored) == 1, std::uint8_t,
                                    std::conditional_t<sizeof(Stored) == 2, std::uint16_t, float>>;

template <typename Stored>
constexpr int texelShift() {
    if constexpr (sizeof(Stored) <= 2) return -std::numeric_limits<Stored>::min();
    return 0;
}

template <typename Stored>
TexelFor<Stored> toTexel(Stored value) {
    if constexpr (std::is_floating_point_v<Stored>) {
        // The difference of any two texels must be finite.
        constexpr Stored kLargest = std::numeric_limits<float>::max() / 4;
        return std::isfinite(value) ? static_cast<float>(std::clamp(value, -kLargest, kLargest))
                                    : std::numeric_limits<float>::quiet_NaN();
    } else {
        return static_cast<TexelFor<Stored>>(value + texelShift<Stored>());
    }
}

template <typename Stored>
void writeSlab(const Slab& slab, TextureBuilder& builder, std::vector<TexelFor<Stored>>& converted) {
    const void* texels = slab.voxels.data();
    if constexpr (!std::is_unsigned_v<TexelFor<Stored>> || std::is_signed_v<Stored>) {
        converted.resize(slab.voxels.size() / sizeof(Stored));
        const auto* values = static_cast<const Stored*>(texels);
        std::transform(values, values + converted.size(), converted.begin(), toTexel<Stored>);
        texels = converted.data();
    }
    builder.write(static_cast<int>(slab.firstPlane), static_cast<int>(slab.planes), texels);
}

std::unique_ptr<Texture> readTexture(const Volume& volume, const Region& region, TextureBuilder& builder,
                                     const std::function<void(double)>& progress) {
    const std::int64_t planes = region.box.size[2];
    const std::size_t planeBytes = byteSize(volume.header().type) * region.box.size[0] * region.box.size[1];
    std::int64_t planesRead = 0;
    visitScalarType(volume.header().type, [&]<typename Stored>(Stored) {
        std::vector<TexelFor<Stored>> converted;
        volume.reader->read(region, [&](const Slab& slab) {
            if (slab.firstPlane < 0 || slab.firstPlane + slab.planes > planes ||
                slab.voxels.size() != planeBytes * slab.planes) {
                fail(ErrorKind::Internal, "the reader of '{}' gave a slab outside the region", volume.id);
            }
            writeSlab<Stored>(slab, builder, converted);
            planesRead += slab.planes;
            progress(static_cast<double>(planesRead) / static_cast<double>(planes));
        });
    });
    if (planesRead != planes) {
        fail(ErrorKind::Internal, "the reader of '{}' gave {} of {} planes", volume.id, planesRead, planes);
    }
    return builder.finish();
}

kernels::TexelType texelTypeFor(ScalarType type) {
    if (byteSize(type) == 1) return kernels::TexelType::UInt8;
    return byteSize(type) == 2 ? kernels::TexelType::UInt16 : kernels::TexelType::Float32;
}

}  // namespace

std::string textureKey(const Volume& volume, const Region& region) {
    const auto& [origin, size] = region.box;
    return fmt::format("texture {} {} {} {},{},{} {},{},{} {}", region.level, region.time, region.channel,
                       origin[0], origin[1], origin[2], size[0], size[1], size[2], volume.version);
}

TextureLease loadTexture(const Volume& volume, const Region& region, Backend& backend, ResourceCache& cache,
                         const std::function<void(double)>& progress) {
    const VolumeHeader& header = volume.header();
    const auto& [origin, boxSize] = region.box;
    if (const std::int64_t longest = std::ranges::max(boxSize); longest > backend.limits().textureSide) {
        fail(ErrorKind::Limit, "'{}' is {} voxels long, and a texture's limit is {}", volume.id, longest,
             backend.limits().textureSide);
    }
    const glm::ivec3 size(boxSize[0], boxSize[1], boxSize[2]);
    const kernels::TexelType type = texelTypeFor(header.type);
    auto reservation =
        cache.reserve(kernels::elementCount(size) * kernels::texelBytes(type) +
                          kernels::elementCount(kernels::cellGridSize(size)) * sizeof(kernels::ValueRange),
                      fmt::format("'{}'", volume.id));

    ResidentTexture resident{
        .key = textureKey(volume, region),
        .texture = readTexture(volume, region, *backend.startTexture(size, type), progress)};
    glm::dmat4 texelToIndex(1);
    texelToIndex[3] = glm::dvec4(glm::dvec3(origin[0], origin[1], origin[2]) - 0.5, 1);
    resident.texelToWorld = header.levels[region.level].indexToWorld * texelToIndex;
    const int shift =
        visitScalarType(header.type, []<typename Stored>(Stored) { return texelShift<Stored>(); });
    resident.mapping = {header.slope, header.intercept - header.slope * shift};
    resident.summary = summarise(*resident.texture, resident.mapping);

    std::string key = resident.key;
    return cache.insert(std::move(key), ResourceCache::Kind::Texture, std::move(resident),
                        std::move(reservation));
}

}  // namespace voxcast
