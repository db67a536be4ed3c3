#include "render/worker_pool.h"

#include <utility>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

namespace voxcast {

struct WorkerPool::Threads : boost::asio::thread_pool {
    using thread_pool::thread_pool;
};

WorkerPool::WorkerPool(unsigned threads) : threads_(std::make_unique<Threads>(threads)) {}

WorkerPool::~WorkerPool() = default;

void WorkerPool::post(std::function<void()> work) {
    boost::asio::post(threads_->get_executor(), std::move(work));
}

void WorkerPool::stop() {
    threads_->stop();
    threads_->join();
}

}  // namespace voxcast
