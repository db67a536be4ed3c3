#pragma once

#include <thread>

#include "render/bricks/brick_pool.h"
#include "render/bricks/chunk_cache.h"
#include "render/schedule/account.h"

namespace voxcast {

/// Reads the bricks that rays have missed into the pool. Its threads take one brick from each errand in turn,
/// so a client that wants thousands holds up no other. Thread-safe.
class BrickLoader {
public:
    using Clock = std::chrono::steady_clock;

    struct Wish {
        BrickSourcePtr source;
        kernels::BrickAddress address;
        Clock::duration inUseFor{};
    };

    /// The wishes of one cast. They are dropped along with it.
    struct Errand;
    using ErrandPtr = std::shared_ptr<Errand>;

    BrickLoader(Backend& backend, std::size_t budget, Clock::duration slowestBrick);
    ~BrickLoader() { stop(); }

    /// Replaces the wishes of the client's last moving frame. They lapse after a moment, and nobody hears of
    /// their failures.
    void wishFor(std::vector<Wish> wishes, const std::shared_ptr<BrickPool>& pool,
                 const std::shared_ptr<Account>& account);

    /// Starts an errand for a finished picture.
    ErrandPtr fetch(std::vector<Wish> wishes, const std::shared_ptr<BrickPool>& pool,
                    std::shared_ptr<const BrickPool::Hold> hold);
    /// Whether the errand has ended, even if not all its bricks found room. Throws if one has failed, or is
    /// overdue while no other arrives.
    bool hasEnded(const Errand& errand);
    /// Calls `resume` on another thread once the errand has fetched its bricks, or else after a moment.
    void resumeAfter(const ErrandPtr& errand, std::function<void()> resume);

    [[nodiscard]] std::uint64_t bricksRead() const { return bricksRead_; }

    /// Abandons the reads that are under way. Nothing is resumed any more.
    void stop();

private:
    using Name = std::pair<const BrickSet*, kernels::BrickKey>;

    /// A brick that is being read, for all the errands that want it.
    struct Reading {
        Wish wish;
        Clock::time_point began;
        /// These two are those of the errand whose turn it was.
        std::weak_ptr<BrickPool> pool;
        std::weak_ptr<const BrickPool::Hold> hold;
        std::vector<std::weak_ptr<Errand>> errands;
        std::atomic<bool> abandoned = false;
    };

    struct Waiter {
        ErrandPtr errand;
        std::function<void()> resume;
        Clock::time_point deadline;
    };

    static Name nameOf(const Wish& wish) { return {wish.source->set.get(), wish.address.key()}; }

    // These need the mutex.
    void startThreads(std::size_t readers);
    /// Disks and networks have their own shares of the threads, so that neither holds up the other.
    [[nodiscard]] bool hasReaderFor(const Wish& wish) const;
    ErrandPtr begin(std::vector<Wish> wishes, const std::shared_ptr<BrickPool>& pool,
                    std::shared_ptr<const BrickPool::Hold> hold);
    /// Returns whether the brick was being read already.
    bool join(const Wish& wish, const ErrandPtr& errand);
    /// Gives the next brick to read, or null.
    Reading* takeTurn();
    void finish(Reading& reading, Result<bool> placed);
    void dropUnwanted(Clock::time_point now);

    void work(const std::stop_token& stopping);
    /// Returns whether the brick is resident now.
    bool load(const Reading& reading, std::unique_ptr<Uploader>& uploader);
    /// Resumes the waiters, and drops what nobody wants any more.
    void keepTime(const std::stop_token& stopping);

    Backend& backend_;
    const Clock::duration slowestBrick_;
    const std::size_t readers_;
    /// These many more start once a volume is read over a network. They mostly wait for it, but what they
    /// fetch must be decoded too, so few cores get fewer.
    const std::size_t remoteReaders_;
    ChunkCache chunks_;
    std::atomic<std::uint64_t> bricksRead_ = 0;

    /// Guards the members below, and the errands.
    std::mutex mutex_;
    std::list<std::weak_ptr<Errand>> line_;
    std::map<std::weak_ptr<Account>, ErrandPtr, std::owner_less<>> moving_;
    std::map<Name, Reading> readings_;
    /// Moving frames leave these bricks alone until the given times.
    std::map<Name, Clock::time_point> failed_;
    std::list<Waiter> waiters_;
    /// When the last errand began. It is empty while there is nothing to keep time for.
    std::optional<Clock::time_point> lastBegun_;
    bool stopped_ = false;
    std::condition_variable_any hasWork_;
    std::condition_variable_any hasNews_;
    /// These start with the first errand.
    std::vector<std::jthread> threads_;
};

}  // namespace voxcast
