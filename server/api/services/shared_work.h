#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "render/base/result.h"
#include "render/base/worker_pool.h"

namespace voxcast {

/// Does the work for a key once for all callers who ask together. The work takes one thread of the pool, and
/// the waiting callers take none. Callers who ask during a run share the next run, so that no answer is older
/// than its question.
template <typename T>
class SharedWork {
public:
    using Work = std::function<T()>;

    explicit SharedWork(WorkerPool& workers) : workers_(workers) {}

    /// While callers are waiting for a key, the first caller's `work` is used for them all.
    void request(const std::string& key, Work work, Done<T> done) {
        const std::lock_guard lock(mutex_);
        const auto [entry, idle] = waiting_.try_emplace(key);
        entry->second.push_back(std::move(done));
        if (idle) post(key, std::move(work));
    }

private:
    void post(const std::string& key, Work work) {
        workers_.post([this, key, work = std::move(work)] {
            std::unique_lock lock(mutex_);
            const std::vector<Done<T>> askers = std::exchange(waiting_.at(key), {});
            lock.unlock();
            const Result<T> result = attempt(work);
            lock.lock();
            if (waiting_.at(key).empty()) {
                waiting_.erase(key);
            } else {
                post(key, work);
            }
            lock.unlock();
            for (const Done<T>& done : askers) done(result);
        });
    }

    WorkerPool& workers_;
    std::mutex mutex_;
    /// The callers who wait for each key's next run. A key is present while a run for it is posted or under
    /// way.
    std::map<std::string, std::vector<Done<T>>> waiting_;
};

}  // namespace voxcast
