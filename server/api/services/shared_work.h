#pragma once

#include <algorithm>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "render/base/cancellation.h"
#include "render/base/result.h"
#include "render/base/worker_pool.h"
#include "render/schedule/requests.h"

namespace voxcast {

/// Does the work for a key once for all callers who ask together. The work takes one thread of the pool, and
/// the waiting callers take none. Callers who ask during a run share the next run, so that no answer is older
/// than its question. A run is cancelled once all its callers have left, or `stopping` is requested.
template <typename T>
class SharedWork {
public:
    using Work = std::function<T()>;

    SharedWork(WorkerPool& workers, std::stop_token stopping)
        : workers_(workers), stopping_(std::move(stopping)) {}

    /// While callers are waiting for a key, the first caller's `work` is used for them all.
    void request(const std::string& key, Work work, CancelFlag left, Done<T> done) {
        const std::lock_guard lock(mutex_);
        const auto [entry, idle] = waiting_.try_emplace(key);
        entry->second.push_back({std::move(left), std::move(done)});
        if (idle) post(key, std::move(work));
    }

private:
    struct Caller {
        CancelFlag left;
        Done<T> done;
    };
    using Callers = std::vector<Caller>;

    static bool allLeft(const Callers& callers) {
        return std::ranges::all_of(callers, [](const Caller& caller) { return isSet(caller.left); });
    }

    void post(const std::string& key, Work work) {
        workers_.post([this, key, work = std::move(work)] {
            std::unique_lock lock(mutex_);
            const Callers callers = std::exchange(waiting_.at(key), {});
            lock.unlock();
            const Result<T> result = run(key, work, callers);
            lock.lock();
            if (waiting_.at(key).empty()) {
                waiting_.erase(key);
            } else {
                post(key, work);
            }
            lock.unlock();
            for (const Caller& caller : callers) caller.done(result);
        });
    }

    Result<T> run(const std::string& key, const Work& work, const Callers& callers) {
        bool forsaken = false;
        const CancelScope scope([&] {
            if (stopping_.stop_requested()) return true;
            if (!allLeft(callers)) return false;
            // Those who wait for the next run gain from what this one leaves in the caches.
            const std::lock_guard lock(mutex_);
            forsaken = forsaken || allLeft(waiting_.at(key));
            return forsaken;
        });
        return attempt([&] {
            stopIfUnwanted();
            return work();
        });
    }

    WorkerPool& workers_;
    std::stop_token stopping_;
    std::mutex mutex_;
    /// The callers who wait for each key's next run. A key is present while a run for it is posted or under
    /// way.
    std::map<std::string, Callers> waiting_;
};

}  // namespace voxcast
