#pragma once

#include <functional>
#include <memory>

#include "render/backend/backend.h"
#include "render/cache/texture_spec.h"
#include "render/look/stored_values.h"
#include "render/volume/survey.h"

namespace voxcast {

/// A region of a volume in the back end's memory.
struct ResidentTexture {
    /// The ingredients of its key, on which the keys of its tables and maps build.
    Ingredients identity;
    std::unique_ptr<const Texture> texture;
    VoxelBox box;
    /// From texel coordinates, in which texel i is centred at i + 0.5, to the volume's own world.
    glm::dmat4 texelToWorld{1.0};
    StoredValues values;
};

/// While one is held, the texture cannot be evicted.
using TextureLease = std::shared_ptr<const ResidentTexture>;

/// Is told the fraction that is done, and stops the work by throwing.
using ReadProgress = std::function<void(double fraction)>;

/// Streams the voxels into the back end, a few planes at a time. If there is a `survey`, the values that are
/// read from the file are added to it.
ResidentTexture makeTexture(const TextureSpec& spec, Backend& backend, const ReadProgress& progress,
                            Survey* survey = nullptr);

/// Adds a channel's values at one time to `survey`, without making a texture or taking any of the budget.
void readForSurvey(const Voxels& voxels, const ReadProgress& progress, Survey& survey);

}  // namespace voxcast
