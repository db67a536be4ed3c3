#include "cli/bench/crowd.h"

#include <sys/resource.h>

#include <algorithm>
#include <future>
#include <thread>

namespace voxcast::bench {

Crowd::Crowd(const Script& script, int expectedClients)
    : script_(script),
      loops_(std::clamp(static_cast<int>(std::thread::hardware_concurrency() / 4), 1, expectedClients)) {
    // Each client takes a file descriptor.
    if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

Client& Crowd::add(int index, Pace pace) {
    return clients_.emplace_back(loops_[clients_.size() % loops_.size()], script_, index, pace);
}

void Crowd::runUntil(const std::function<bool(const Client&)>& isDone) {
    busyLoops_ = loops_.size();
    stopped_ = false;
    std::vector<std::future<void>> threads;
    threads.reserve(loops_.size());
    for (std::size_t loop = 0; loop < loops_.size(); ++loop)
        threads.push_back(std::async(std::launch::async, [&, loop] { serve(loop, isDone); }));
    for (auto& thread : threads) thread.get();
}

void Crowd::serve(std::size_t loop, const std::function<bool(const Client&)>& isDone) {
    try {
        for (std::size_t i = loop; i < clients_.size(); i += loops_.size()) {
            while (!stopped_ && !isDone(clients_[i])) loops_[loop].runOne();
        }
        if (--busyLoops_ == 0) stop();
        while (!stopped_) loops_[loop].runOne();
    } catch (...) {
        stop();
        throw;
    }
}

void Crowd::stop() {
    stopped_ = true;
    for (net::ClientLoop& loop : loops_) loop.wake();
}

}  // namespace voxcast::bench
