#include "render/cache/stored_gradients.h"

#include <algorithm>
#include <cmath>

namespace voxcast {
namespace {

/// The memory budget must be at least this many times the size of the gradients.
constexpr std::size_t kLeastBudget = 32;

}  // namespace

float gradientScaleOf(const ResidentTexture& texture) {
    const float span = std::max(texture.values.range.high - texture.values.range.low, 1e-30F);
    // A power of two adds no rounding of its own.
    return std::ldexp(1.0F, 14 - std::ilogb(span));
}

std::shared_ptr<const Gradients> leaseGradients(const ResidentTexture& texture, Builder& builder,
                                                ResourceCache& cache) {
    const glm::ivec3 size = kernels::gradientGridSize(texture.texture->ref(false).size);
    const std::size_t bytes = kernels::elementCount(size) * kernels::kGradientBytes;
    if (!builder.buildsGradients() || texture.values.holed || bytes > cache.budget() / kLeastBudget)
        return nullptr;

    auto key = CacheKey<std::unique_ptr<Gradients>>::of(texture.identity);
    // Freeing them stalls every lane, so they are made only while they are unlikely to be evicted soon.
    if (cache.usedBytes() + bytes > cache.budget() / 2 && !cache.find(key)) return nullptr;
    return cache.findOrMakeSpare(std::move(key), bytes, texture.lifetime, [&] {
        return builder.buildGradients(*texture.texture, gradientScaleOf(texture));
    });
}

}  // namespace voxcast
