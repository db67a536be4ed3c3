#pragma once

#include <map>

#include "render/bricks/brick_pool.h"
#include "render/job/job_setting.h"
#include "render/scene/scene.h"
#include "render/view/tiers.h"

namespace voxcast {

/// The tiers of a scene in bricks, on the back end.
struct PreparedTiers {
    /// It holds `count` of kernels::Tier.
    std::unique_ptr<Buffer> buffer;
    int count = 0;
    /// As in kernels::BrickCast.
    bool plain = true;
    /// What each set that their rays may ask for is made from, by its number.
    std::map<int, BrickSourcePtr> sources;
    /// The view's level at which each of those sets is first read.
    std::map<int, int> viewLevels;
    /// Each numbering of ids that their tables were made for, and how far it had come.
    std::vector<std::pair<std::shared_ptr<const IdNumbers>, std::size_t>> numberings;
    Leases leases;

    /// Whether bricks have brought ids that the tables lack.
    [[nodiscard]] bool isOutdated() const {
        return std::ranges::any_of(numberings,
                                   [](const auto& used) { return used.first->count() != used.second; });
    }
};

/// Returns the tiers for a job. A hurried one takes those of a picture of at most half its height. Each
/// halving halves its rays' steps, and leaves an eighth of the bricks. A slice has few enough as it is.
std::vector<Tier> tiersFor(const ResolvedView& view, const JobSpec& spec);

/// `whole` is the scene's own job. A hurried spec gets labels and masks as blocks, for which a coarser level
/// can stand in.
PreparedTiers prepareTiers(const Scene& scene, const kernels::Job& whole, const JobSpec& spec,
                           std::span<const Tier> planned, Lane& lane, ResourceCache& cache);

}  // namespace voxcast
