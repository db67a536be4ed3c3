#pragma once

#include "render/bricks/brick_loader.h"
#include "render/casting/unfinished_pixels.h"
#include "render/job/tier_builder.h"
#include "render/schedule/scheduler.h"

namespace voxcast {

/// What all jobs share.
struct JobServices {
    const BackendLimits& limits;
    ResourceCache& cache;
    BrickLoader& bricks;
};

/// Casts a scene's jobs through bricks, and has those loaded that the rays miss.
///
/// A hurried job is cast once. Any other is cast again and again, each time only for the pixels that still
/// missed something. Where the bricks of all its pixels do not fit the pool together, it splits them into
/// parts.
class BrickCaster {
public:
    /// What an unfinished job has drawn. It does not depend on the scene, and so can outlast its leases.
    struct Progress {
        UnfinishedPixels left;
        /// What BrickCast::drawn points to.
        std::unique_ptr<Buffer> drawn;
        /// The pixels so far, unless the job has a canvas or writes none. Its casts may run on different
        /// lanes.
        std::unique_ptr<Buffer> pixels;
    };

    /// `whole` is the scene's own job.
    BrickCaster(Scene scene, const kernels::Job& whole, JobSpec spec, const JobServices& services);

    /// Whether the bricks of the last cast are still on their way. Throws if they have failed.
    [[nodiscard]] bool isWaiting();
    /// Does the work of PreparedJob::cast(). The job has ended when it returns.
    bool cast(const kernels::Job& job, Lane& lane, std::uint8_t* canvas);
    /// Makes this and the later jobs hurried. They must have no sums.
    void hurry(std::shared_ptr<Account> account);

    [[nodiscard]] bool isUnfinished() const { return progress_.has_value(); }
    [[nodiscard]] bool lacksBricks() const { return hold_ != nullptr; }
    /// Hands over the unfinished job, for another caster of the same view to go on with.
    std::optional<Progress> takeProgress() { return std::exchange(progress_, std::nullopt); }
    void goOnFrom(std::optional<Progress> progress) { progress_ = std::move(progress); }
    [[nodiscard]] Pause pause() const;
    /// The time that the rays of the last job took.
    [[nodiscard]] double milliseconds() const { return milliseconds_; }
    /// Whether it has drawn less than a finished picture would have, and the finest level that it found.
    [[nodiscard]] bool isRough() const;
    [[nodiscard]] int finestFound() const { return finestFound_; }

private:
    /// What the rays of one cast told of the bricks.
    struct Feedback {
        std::vector<kernels::BrickKey> used;
        std::vector<BrickLoader::Wish> missed;
    };

    Progress start(const kernels::Job& job, Lane& lane, bool hasCanvas) const;
    void castHurriedly(const kernels::Job& job, kernels::PixelRect pixels, Lane& lane, std::uint8_t* canvas);
    /// Casts the next strip, and returns whether all its pixels are drawn.
    bool castStrip(const kernels::Job& job, Lane& lane, std::uint8_t* canvas);
    /// `cast` has only its pixels and requests so far.
    Feedback castOnce(const kernels::Job& job, kernels::BrickCast cast, Lane& lane, std::uint8_t* canvas);
    [[nodiscard]] std::vector<BrickLoader::Wish> allMissed() const;
    /// Has the bricks that a round has missed fetched, or else splits its part.
    void endRound();

    Scene scene_;
    kernels::Job whole_;
    JobSpec spec_;
    JobServices services_;
    BrickPool::Clock::duration inUseFor_ = BrickPool::kInUseFor;
    std::vector<Tier> planned_ = tiersFor(*scene_.view, spec_);
    std::optional<PreparedTiers> tiers_;
    std::optional<Progress> progress_;
    /// These belong to the present part: what its pixels need, what this round has missed, and the fetching
    /// of what the last round has.
    std::shared_ptr<BrickPool::Hold> hold_;
    std::map<kernels::BrickKey, BrickLoader::Wish> missed_;
    BrickLoader::ErrandPtr errand_;
    double milliseconds_ = 0;
    bool hasMissed_ = false;
    int finestFound_ = scene_.view->level;
};

}  // namespace voxcast
