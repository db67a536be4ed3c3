#pragma once

#include "render/cache/cache_key.h"
#include "render/view/resolved_view.h"
#include "render/volume/levels.h"

namespace voxcast {

struct ResidentTexture;
using TextureKey = CacheKey<ResidentTexture>;

/// A box of one level of a volume.
struct TextureSpec : Voxels {
    LevelSpec levelSpec;
    VoxelBox box;

    /// The start that the keys of all boxes of these voxels share.
    [[nodiscard]] TextureKey family() const;
    [[nodiscard]] TextureKey key() const;
    [[nodiscard]] std::size_t cells() const;
    /// What the texture takes of the memory budget.
    [[nodiscard]] std::size_t bytes() const;
    /// What is read from the file.
    [[nodiscard]] Region source() const;
    [[nodiscard]] bool isWhole() const { return box.size == levelSpec.grid.size; }
    /// Whether loading it reads all the values that a survey of its channel needs.
    [[nodiscard]] bool canSurvey() const;
};

/// Whether the texels only number the ids, so that nothing may be made of their values.
bool hasNumberedIds(const Voxels& voxels);

}  // namespace voxcast
