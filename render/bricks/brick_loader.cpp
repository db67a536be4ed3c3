#include "render/bricks/brick_loader.h"

#include <unistd.h>

#include <bit>

#include "render/base/cancellation.h"

namespace voxcast {
namespace {

using namespace std::chrono_literals;

/// A waiting frame looks this often whether it is still wanted, and whether the pool has room again.
constexpr auto kLongestPause = 100ms;
constexpr auto kMovingWishesLast = 1s;
/// A read that nobody wants goes on for this long, since the next frame often wants it again.
constexpr auto kReadGrace = 300ms;
constexpr auto kFailureLasts = 2s;
constexpr auto kChunksLast = 10s;
/// One volume's reads leave so many threads to the others, however slow its disk is.
constexpr std::size_t kSparedReaders = 2;
/// Readers of a remote volume work at up to so many places in it.
constexpr std::size_t kMostRemotePlaces = 32;
/// Each reader may hold a whole chunk, so a level with large chunks gets fewer.
constexpr std::size_t kMostBytesOfChunks = 1 << 30;

bool isRemote(const BrickLoader::Wish& wish) {
    return wish.source->spec.volume->isRemote;
}

/// Returns the bytes that are decoded together, however few of them are wanted.
std::size_t bytesOfChunk(const TextureSpec& spec) {
    const VolumeReader& reader = *spec.volume->reader;
    if (reader.readsPartsOfChunks(spec.levelSpec.source)) return 0;
    return voxelCount(reader.chunkSize(spec.levelSpec.source)) * byteSize(reader.header().type);
}

/// Coarse bricks come first, and then they follow a Z-order curve, so that those of one chunk come together.
bool comesBefore(const BrickLoader::Wish& one, const BrickLoader::Wish& other) {
    if (one.source->set->level != other.source->set->level)
        return one.source->set->level > other.source->set->level;
    const glm::ivec3 differences = one.address.index ^ other.address.index;
    const int axis =
        std::ranges::max({2, 1, 0}, {}, [&](int i) { return std::bit_width<unsigned>(differences[i]); });
    return one.address.index[axis] < other.address.index[axis];
}

/// Cuts a line of wishes into stretches, and takes one from each in turn.
std::vector<BrickLoader::Wish> interleaved(std::vector<BrickLoader::Wish> line, std::size_t stretches) {
    const std::size_t length = (line.size() + stretches - 1) / stretches;
    std::vector<BrickLoader::Wish> mixed;
    mixed.reserve(line.size());
    for (std::size_t first = 0; first < length; ++first) {
        for (std::size_t i = first; i < line.size(); i += length) mixed.push_back(std::move(line[i]));
    }
    return mixed;
}

}  // namespace

struct BrickLoader::Errand {
    std::vector<Wish> wishes;
    std::weak_ptr<BrickPool> pool;
    /// This is null for a moving frame.
    std::shared_ptr<const BrickPool::Hold> hold;
    Clock::time_point began = Clock::now();
    /// When one of its bricks last arrived. Many may share a slow link, and each then takes long.
    Clock::time_point advanced = began;
    std::size_t next = 0;
    int underWay = 0;
    bool lackedRoom = false;
    std::optional<Error> error;

    [[nodiscard]] bool hasNext() const { return next < wishes.size() && !lackedRoom && !error; }
    [[nodiscard]] bool hasEnded() const { return !hasNext() && underWay == 0; }
};

// Reading waits for the disk much of the time, so even a small machine has several threads.
BrickLoader::BrickLoader(Backend& backend, std::size_t budget, Clock::duration slowestBrick)
    : backend_(backend),
      slowestBrick_(slowestBrick),
      readers_(std::clamp(std::thread::hardware_concurrency() + 2, 8U, 32U)),
      remoteReaders_(std::clamp(8 * std::thread::hardware_concurrency(), 48U, 120U)),
      chunks_(std::clamp<std::size_t>(budget / 4, 64 << 20, 1 << 30)) {}

void BrickLoader::startThreads(std::size_t readers) {
    if (threads_.empty())
        threads_.emplace_back([this](const std::stop_token& stopping) { keepTime(stopping); });
    while (threads_.size() <= readers)
        threads_.emplace_back([this](const std::stop_token& stopping) { work(stopping); });
}

bool BrickLoader::hasReaderFor(const Wish& wish) const {
    std::size_t ofKind = 0;
    std::size_t ofVolume = 0;
    std::size_t ofSet = 0;
    for (const auto& [name, reading] : readings_) {
        ofKind += isRemote(reading.wish) == isRemote(wish) ? 1 : 0;
        ofVolume += reading.wish.source->spec.volume == wish.source->spec.volume ? 1 : 0;
        ofSet += name.first == wish.source->set.get() ? 1 : 0;
    }
    const std::size_t readers = isRemote(wish) ? remoteReaders_ : readers_;
    return ofKind < readers && ofVolume + kSparedReaders < readers &&
           ofSet * bytesOfChunk(wish.source->spec) < kMostBytesOfChunks;
}

BrickLoader::ErrandPtr BrickLoader::begin(std::vector<Wish> wishes, const std::shared_ptr<BrickPool>& pool,
                                          std::shared_ptr<const BrickPool::Hold> hold) {
    if (!stopped_) startThreads(readers_ + (std::ranges::any_of(wishes, isRemote) ? remoteReaders_ : 0));
    auto errand = std::make_shared<Errand>(Errand{std::move(wishes), pool, std::move(hold)});
    for (const Wish& wish : errand->wishes) join(wish, errand);
    line_.push_back(errand);
    if (!std::exchange(lastBegun_, errand->began)) hasNews_.notify_one();
    hasWork_.notify_all();
    return errand;
}

void BrickLoader::wishFor(std::vector<Wish> wishes, const std::shared_ptr<BrickPool>& pool,
                          const std::shared_ptr<Account>& account) {
    // No more than these could be read before the next frame replaces them.
    constexpr std::size_t kMostWishes = 512;
    std::ranges::sort(wishes, comesBefore);
    const std::lock_guard lock(mutex_);
    if (!failed_.empty())
        std::erase_if(wishes, [&](const Wish& wish) { return failed_.contains(nameOf(wish)); });
    wishes.resize(std::min(wishes.size(), kMostWishes));
    moving_[account] = begin(std::move(wishes), pool, nullptr);
}

BrickLoader::ErrandPtr BrickLoader::fetch(std::vector<Wish> wishes, const std::shared_ptr<BrickPool>& pool,
                                          std::shared_ptr<const BrickPool::Hold> hold) {
    std::ranges::sort(wishes, comesBefore);
    // Neighbouring bricks share their chunks and shards, so their readers would all wait for the same few
    // requests.
    if (std::ranges::any_of(wishes, isRemote)) {
        std::size_t places = kMostRemotePlaces;
        for (const Wish& wish : wishes)
            places = std::min(places, chunks_.placesFor(wish.source->spec, wish.source->layout.side));
        wishes = interleaved(std::move(wishes), places);
    }
    const std::lock_guard lock(mutex_);
    return begin(std::move(wishes), pool, std::move(hold));
}

bool BrickLoader::hasEnded(const Errand& errand) {
    const std::lock_guard lock(mutex_);
    if (errand.error) throw Error(*errand.error);
    if (errand.hasEnded()) return true;
    const Clock::time_point overdue = Clock::now() - slowestBrick_;
    for (auto& [name, reading] : readings_) {
        const TextureSpec& spec = reading.wish.source->spec;
        const auto isOfVolume = [&](const Wish& wish) { return wish.source->spec.volume == spec.volume; };
        if (std::ranges::none_of(errand.wishes, isOfVolume)) continue;
        // The wait for a pyramid does not count.
        if (spec.volume->reader->readiness(spec.time, spec.channel) < 1) reading.began = Clock::now();
        if (std::max(errand.advanced, reading.began) <= overdue) {
            fail(ErrorKind::Limit, "reading {} has passed the limit of {:g} s",
                 reading.wish.source->describe(reading.wish.address),
                 std::chrono::duration<double>(slowestBrick_).count());
        }
    }
    return false;
}

void BrickLoader::resumeAfter(const ErrandPtr& errand, std::function<void()> resume) {
    const std::lock_guard lock(mutex_);
    waiters_.push_back({errand, std::move(resume), Clock::now() + kLongestPause});
    hasNews_.notify_one();
}

void BrickLoader::stop() {
    std::unique_lock lock(mutex_);
    stopped_ = true;
    for (auto& [name, reading] : readings_) reading.abandoned = true;
    std::vector<std::jthread> threads = std::exchange(threads_, {});
    lock.unlock();
    threads.clear();
    waiters_.clear();
}

bool BrickLoader::join(const Wish& wish, const ErrandPtr& errand) {
    const auto found = readings_.find(nameOf(wish));
    if (found == readings_.end()) return false;
    std::erase_if(found->second.errands, [](const auto& other) { return other.expired(); });
    found->second.errands.push_back(errand);
    ++errand->underWay;
    return true;
}

BrickLoader::Reading* BrickLoader::takeTurn() {
    for (auto next = line_.begin(); next != line_.end() && !stopped_;) {
        const auto place = next++;
        const ErrandPtr errand = place->lock();
        while (errand && errand->hasNext() && join(errand->wishes[errand->next], errand)) ++errand->next;
        if (!errand || !errand->hasNext()) {
            line_.erase(place);
            continue;
        }
        const Wish& wish = errand->wishes[errand->next];
        if (!hasReaderFor(wish)) continue;
        line_.splice(line_.end(), line_, place);
        ++errand->next;
        Reading& reading = readings_[nameOf(wish)];
        reading.wish = wish;
        reading.began = Clock::now();
        reading.pool = errand->pool;
        reading.hold = errand->hold;
        join(wish, errand);
        return &reading;
    }
    return nullptr;
}

void BrickLoader::finish(Reading& reading, Result<bool> placed) {
    const bool failed = !placed.ok() && placed.error().kind() != ErrorKind::Cancelled;
    if (failed) failed_[nameOf(reading.wish)] = Clock::now() + kFailureLasts;
    for (const auto& wanting : reading.errands) {
        const ErrandPtr errand = wanting.lock();
        if (!errand) continue;
        --errand->underWay;
        errand->advanced = Clock::now();
        if (failed && errand->hold) {
            errand->error.emplace(placed.error().kind(),
                                  fmt::format("{}: {}", reading.wish.source->describe(reading.wish.address),
                                              placed.error().what()));
        }
        // Another errand may have a better right to room than the one for which the brick was read.
        if (placed.ok() && !placed.value() && errand->hold == reading.hold.lock()) errand->lackedRoom = true;
        if (errand->hold && (errand->error || errand->hasEnded())) hasNews_.notify_one();
    }
    readings_.erase(nameOf(reading.wish));
}

bool BrickLoader::load(const Reading& reading, std::unique_ptr<Uploader>& uploader) {
    const CancelScope scope([&] { return reading.abandoned.load(); });
    const auto& [source, address, inUseFor] = reading.wish;
    std::shared_ptr<BrickPool> pool = reading.pool.lock();
    if (pool && pool->has(address, *source)) return true;
    if (!pool || !pool->mayFindRoom(*source->set, reading.hold.lock().get())) return false;
    // The read may take long, and must not keep the pool from being evicted.
    pool = nullptr;
    MadeBrick brick = makeBrick(*source, address, chunks_);
    ++bricksRead_;
    pool = reading.pool.lock();
    if (!pool) return false;
    if (!uploader) uploader = backend_.makeUploader();
    try {
        return pool->insert(std::move(brick), source->set, reading.hold.lock().get(), inUseFor, *uploader);
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::OutOfMemory) pool->shrink();
        throw;
    }
}

void BrickLoader::work(const std::stop_token& stopping) {
    // Readers can keep every core busy, and the threads that make frames must not wait behind them. On Linux
    // this changes only the calling thread.
    [[maybe_unused]] const int niceness = nice(5);
    std::unique_ptr<Uploader> uploader;
    std::unique_lock lock(mutex_);
    Reading* reading = nullptr;
    while (hasWork_.wait(lock, stopping, [&] { return (reading = takeTurn()) != nullptr; })) {
        lock.unlock();
        const Result<bool> placed = attempt([&] { return load(*reading, uploader); });
        lock.lock();
        finish(*reading, placed);
    }
}

void BrickLoader::keepTime(const std::stop_token& stopping) {
    const auto isDue = [](const Waiter& waiter) {
        const Errand& errand = *waiter.errand;
        return errand.error || (errand.hasEnded() && !errand.lackedRoom) || Clock::now() >= waiter.deadline;
    };
    std::unique_lock lock(mutex_);
    while (hasNews_.wait(lock, stopping, [&] { return lastBegun_ || !waiters_.empty(); }) &&
           !stopping.stop_requested()) {
        const Clock::time_point deadline =
            waiters_.empty() ? Clock::now() + kLongestPause : waiters_.front().deadline;
        hasNews_.wait_until(lock, stopping, deadline, [&] { return std::ranges::any_of(waiters_, isDue); });
        dropUnwanted(Clock::now());
        std::list<Waiter> due;
        for (auto next = waiters_.begin(); next != waiters_.end();) {
            if (const auto waiter = next++; isDue(*waiter)) due.splice(due.end(), waiters_, waiter);
        }
        lock.unlock();
        for (; !due.empty(); due.pop_front()) {
            due.front().errand = nullptr;
            due.front().resume();
        }
        lock.lock();
    }
}

void BrickLoader::dropUnwanted(Clock::time_point now) {
    std::erase_if(failed_, [&](const auto& failure) { return now >= failure.second; });
    std::erase_if(moving_, [&](const auto& entry) {
        return entry.first.expired() || now >= entry.second->began + kMovingWishesLast;
    });
    for (auto& [name, reading] : readings_) {
        if (now >= reading.began + kReadGrace &&
            std::ranges::all_of(reading.errands, &std::weak_ptr<Errand>::expired))
            reading.abandoned = true;
    }
    if (!readings_.empty() || !lastBegun_ || now < *lastBegun_ + kChunksLast) return;
    chunks_.clear();
    lastBegun_.reset();
}

}  // namespace voxcast
