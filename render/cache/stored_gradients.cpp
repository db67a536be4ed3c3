#include "render/cache/stored_gradients.h"

#include <mutex>

#include "render/base/result.h"

namespace voxcast {
namespace {

/// The memory budget must be at least this many times the size of the gradients.
constexpr std::size_t kLeastBudget = 32;

}  // namespace

std::shared_ptr<const Gradients> leaseGradients(const ResidentTexture& texture, Lane& lane,
                                                ResourceCache& cache) {
    using Stored = std::unique_ptr<Gradients>;
    const glm::ivec3 size = kernels::gradientGridSize(texture.texture->ref(false).size);
    const std::size_t bytes = kernels::elementCount(size) * kernels::kGradientBytes;
    // Halves cannot hold the differences of every float.
    if (!lane.buildsGradients() || !texture.values.integers || bytes > cache.budget() / kLeastBudget)
        return nullptr;

    const auto key = CacheKey<Stored>::of(texture.identity);
    auto lease = cache.find(key);
    if (!lease) {
        // Lanes that start on a volume together would each make them. The others do without meanwhile.
        static std::mutex making;
        const std::unique_lock lock(making, std::try_to_lock);
        if (!lock || cache.find(key) || cache.usedBytes() + bytes > cache.budget() / 2) return nullptr;
        auto reservation = cache.tryReserve(bytes, ResourceCache::Kind::Derived);
        if (!reservation) return nullptr;
        auto made = attempt([&] { return lane.buildGradients(*texture.texture); });
        // A failure is kept too, so that each frame does not try again.
        lease =
            cache.insert(key, ResourceCache::Kind::Derived, made.ok() ? std::move(made.value()) : Stored(),
                         reservation->split(made.ok() ? bytes : 0), texture.lifetime);
    }
    return *lease ? std::shared_ptr<const Gradients>(lease, lease->get()) : nullptr;
}

}  // namespace voxcast
