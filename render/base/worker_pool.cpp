#include "render/base/worker_pool.h"

#include <utility>

namespace voxcast {

WorkerPool::WorkerPool(unsigned threads) {
    for (unsigned i = 0; i < threads; ++i) {
        threads_.emplace_back([this](const std::stop_token& stopping) { run(stopping); });
    }
}

void WorkerPool::post(std::function<void()> work) {
    {
        const std::lock_guard lock(mutex_);
        queue_.push_back(std::move(work));
    }
    posted_.notify_one();
}

void WorkerPool::stop() {
    // Every thread is told to stop before any is joined, or the others would go on taking work meanwhile.
    for (std::jthread& thread : threads_) thread.request_stop();
    threads_.clear();
}

void WorkerPool::run(const std::stop_token& stopping) {
    while (true) {
        std::unique_lock lock(mutex_);
        posted_.wait(lock, stopping, [this] { return !queue_.empty(); });
        if (stopping.stop_requested()) return;
        const std::function<void()> work = std::exchange(queue_.front(), nullptr);
        queue_.pop_front();
        lock.unlock();
        work();
    }
}

}  // namespace voxcast
