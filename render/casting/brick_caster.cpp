#include "render/casting/brick_caster.h"

#include <ranges>

#include "render/base/bytes.h"
#include "render/view/ray_steps.h"

namespace voxcast {
namespace {

constexpr int kHurriedRequests = 4;
/// A pixel cannot tell whether the first brick that it misses hides the next ones. So it asks for few at
/// first, and for twice as many with each round that it goes on.
constexpr int kFirstRequests = 4;
constexpr int kMostDoublings = 4;
/// Over a network a round costs several round trips, so a pixel starts with more.
constexpr int kRemoteDoublings = 2;

std::size_t pixelBytesOf(const kernels::Job& job) {
    const std::size_t pixels = static_cast<std::size_t>(job.rect.width) * job.rect.height;
    if (job.output > kernels::Output::Depth) return 0;
    return pixels * (job.output == kernels::Output::Rgb ? 3 : 4);
}

/// A moving client's bricks must outlast the wait for its next frames, of which each of its panes has one.
/// Slow clients would otherwise take each other's bricks in every round.
BrickPool::Clock::duration inUseTimeOf(Account& moving) {
    constexpr int kFramesInUse = 5;
    constexpr std::chrono::seconds kLongestPause{3};
    const auto now = BrickPool::Clock::now();
    const auto pause = now - moving.lastMoved.exchange(now);
    if (pause > kLongestPause) return BrickPool::kInUseFor;
    return std::max<BrickPool::Clock::duration>(kFramesInUse * pause, BrickPool::kInUseFor);
}

}  // namespace

BrickCaster::BrickCaster(Scene scene, const kernels::Job& whole, JobSpec spec, const JobServices& services)
    : scene_(std::move(scene)), whole_(whole), spec_(std::move(spec)), services_(services) {
    if (spec_.hurried) inUseFor_ = inUseTimeOf(*spec_.hurried);
}

bool BrickCaster::isWaiting() {
    if (errand_ && services_.bricks.hasEnded(*errand_)) errand_ = nullptr;
    return errand_ != nullptr;
}

Pause BrickCaster::pause() const {
    if (!errand_) return {};
    return [&loader = services_.bricks, errand = errand_](std::function<void()> resume) {
        loader.resumeAfter(errand, std::move(resume));
    };
}

bool BrickCaster::isRough() const {
    const ResolvedView& view = *scene_.view;
    const auto hasBoundary = [](const ResolvedLayer& layer) { return layer.ids || layer.mask; };
    const bool hasBlocks = view.settings.mode != Mode::Slice && std::ranges::any_of(view.layers, hasBoundary);
    return spec_.hurried && (hasMissed_ || hasBlocks || planned_ != tiersOf(view, view.settings.size[1]));
}

void BrickCaster::hurry(std::shared_ptr<Account> account) {
    if (spec_.hurried) return;
    spec_.hurried = std::move(account);
    hasMissed_ = true;
    tiers_.reset();
    errand_ = nullptr;
    hold_ = nullptr;
}

BrickCaster::Progress BrickCaster::start(const kernels::Job& job, Lane& lane, bool hasCanvas) const {
    const double stepsPerPixel = stepsPerRay(*scene_.view, !job.pathTraced) * job.samples.count;
    const std::size_t pixels = static_cast<std::size_t>(job.rect.width) * job.rect.height;
    Progress progress{
        {{0, 0, job.rect.width, job.rect.height}, services_.limits.forBricks().stepsPerJob / stepsPerPixel},
        lane.allocate(pixels),
        hasCanvas || pixelBytesOf(job) == 0 ? nullptr : lane.allocate(pixelBytesOf(job))};
    lane.clear(*progress.drawn, pixels);
    return progress;
}

bool BrickCaster::cast(const kernels::Job& job, Lane& lane, std::uint8_t* canvas) {
    if (!progress_) {
        milliseconds_ = 0;
        if (spec_.hurried) {
            castHurriedly(job, {0, 0, job.rect.width, job.rect.height}, lane, canvas);
            return true;
        }
        progress_ = start(job, lane, canvas != nullptr);
    }
    const Buffer* const pixels = progress_->pixels.get();
    const bool isDrawn = castStrip(job, lane, pixels ? static_cast<std::uint8_t*>(pixels->data()) : canvas);
    const UnfinishedPixels::Next next = progress_->left.passStrip(isDrawn);
    if (next == UnfinishedPixels::Next::Round) endRound();
    if (next == UnfinishedPixels::Next::Part) hold_ = nullptr;
    if (!progress_->left.isEmpty()) return false;
    if (pixels) lane.copy(pixels->data(), pixelBytesOf(job), nullptr);
    progress_.reset();
    return true;
}

void BrickCaster::castHurriedly(const kernels::Job& job, kernels::PixelRect pixels, Lane& lane,
                                std::uint8_t* canvas) {
    Feedback feedback = castOnce(job, {.requestsPerPixel = kHurriedRequests, .focus = pixels}, lane, canvas);
    if (feedback.missed.empty()) return;
    hasMissed_ = true;
    // The frame's later tiles would otherwise replace what its earlier ones have asked for.
    for (BrickLoader::Wish& wish : feedback.missed) missed_.emplace(wish.address.key(), std::move(wish));
    services_.bricks.wishFor(allMissed(), scene_.bricks, spec_.hurried);
}

bool BrickCaster::castStrip(const kernels::Job& job, Lane& lane, std::uint8_t* canvas) {
    const UnfinishedPixels& left = progress_->left;
    if (spec_.hurried) {
        castHurriedly(job, left.strip(), lane, canvas);
        return true;
    }
    const int doublings =
        std::min(left.rounds() + (scene_.view->volume->isRemote ? kRemoteDoublings : 0), kMostDoublings);
    // A lone pixel asks for nothing that it may not need, since its part cannot be split.
    Feedback feedback = castOnce(job,
                                 {.requestsPerPixel = left.isOnePixel() ? 1 : kFirstRequests << doublings,
                                  .drawn = static_cast<std::uint8_t*>(progress_->drawn->data()),
                                  .focus = left.strip()},
                                 lane, canvas);
    if (feedback.missed.empty()) return true;
    if (!hold_) hold_ = std::make_shared<BrickPool::Hold>(scene_.bricks);
    for (const kernels::BrickKey key : feedback.used)
        hold_->add(key, tiers_->sources.at(kernels::BrickAddress::of(key).set)->set->usualBytes);
    for (BrickLoader::Wish& wish : feedback.missed) missed_.emplace(wish.address.key(), std::move(wish));
    return false;
}

std::vector<BrickLoader::Wish> BrickCaster::allMissed() const {
    const auto wishes = std::views::values(missed_);
    return {wishes.begin(), wishes.end()};
}

void BrickCaster::endRound() {
    // A round that another caster began may have missed nothing here.
    if (!hold_) return;
    const bool isOnePixel = progress_->left.isOnePixel();
    if (const std::size_t most = scene_.bricks->layout().leastBytes / 4 * 3;
        isOnePixel && hold_->bytes() > most) {
        fail(ErrorKind::OutOfMemory,
             "one pixel of level {} of '{}' needs more bricks than the {} that the memory budget (--memory) "
             "allows",
             scene_.view->finestLevel(), scene_.view->volume->id, describeBytes(most));
    }
    for (const auto& [key, wish] : missed_) hold_->add(key, wish.source->set->usualBytes);
    // The other half of the pool is left to other clients.
    if (isOnePixel || hold_->bytes() <= scene_.bricks->reachableBytes() / 2) {
        errand_ = services_.bricks.fetch(allMissed(), scene_.bricks, hold_);
    } else {
        hold_ = nullptr;
        progress_->left.splitPart();
    }
    missed_.clear();
}

BrickCaster::Feedback BrickCaster::castOnce(const kernels::Job& job, kernels::BrickCast cast, Lane& lane,
                                            std::uint8_t* canvas) {
    const auto prepare = [&] {
        tiers_ = prepareTiers(scene_, whole_, spec_, planned_, lane, services_.cache);
    };
    // The tiers take their sets' numbers before the table is copied, which could otherwise still have the
    // bricks of a number's last set. Their tables are checked after it, so that they know every id in its
    // bricks.
    if (!tiers_) prepare();
    const PageTables::Reading table(scene_.bricks->tables(), lane, spec_.hurried != nullptr);
    if (tiers_->isOutdated()) prepare();
    scene_.workingRoom = nullptr;
    // The set of misses is followed by a byte for each entry, and both are read as keys.
    constexpr std::size_t kPerWord = sizeof(kernels::BrickKey);
    std::vector<kernels::BrickKey> words(kernels::kMostMisses + table->entries.size() / kPerWord);
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span(words));
    const std::unique_ptr<Buffer> told = lane.allocate(bytes.size());
    lane.clear(*told, bytes.size());

    cast.tiers = static_cast<const kernels::Tier*>(tiers_->buffer->data());
    cast.tierCount = tiers_->count;
    cast.plain = tiers_->plain;
    cast.takesBlanks = job.method == kernels::Method::Composite;
    cast.inner = scene_.bricks->layout().inner();
    cast.perInner = 1.0F / static_cast<float>(cast.inner);
    cast.table = static_cast<const kernels::PageEntry*>(table->buffer->data());
    cast.lastEntry = static_cast<std::uint32_t>(table->entries.size() - 1);
    cast.hasGroups = table->hasGroups;
    cast.misses = static_cast<kernels::BrickKey*>(told->data());
    cast.used = reinterpret_cast<std::uint8_t*>(cast.misses + kernels::kMostMisses);
    lane.castBricks(job, cast, canvas);
    lane.wait();
    lane.download(*told, bytes);
    milliseconds_ += lane.castMilliseconds();

    Feedback feedback;
    for (const kernels::BrickKey key : std::span(words).first(kernels::kMostMisses)) {
        if (key == 0) continue;
        const auto address = kernels::BrickAddress::of(key);
        feedback.missed.push_back({tiers_->sources.at(address.set), address, inUseFor_});
    }
    for (std::size_t i = 0; i < table->entries.size(); ++i) {
        if (bytes[kernels::kMostMisses * kPerWord + i] == std::byte{0}) continue;
        const kernels::BrickKey key = feedback.used.emplace_back(table->entries[i].key);
        finestFound_ = std::min(finestFound_, tiers_->viewLevels.at(kernels::BrickAddress::of(key).set));
    }
    scene_.bricks->noteUse(feedback.used, inUseFor_);
    return feedback;
}

}  // namespace voxcast
