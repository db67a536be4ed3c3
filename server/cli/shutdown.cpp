#include "cli/shutdown.h"

#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

#include "render/base/device_fault.h"
#include "render/base/log.h"

namespace voxcast {
namespace {

using namespace std::chrono_literals;

/// Supervisors are promised 5 s, and the kernel needs some of them to free a large process.
constexpr auto kDeadline = 4s;

void enforceDeadline() {
    std::this_thread::sleep_for(kDeadline);
    // The warning is written on another thread, since the log itself may be what is stuck.
    std::thread([] {
        log::warn("leaving work that has not ended, such as a read that is blocked");
    }).detach();
    std::this_thread::sleep_for(50ms);
    exitNow();
}

}  // namespace

struct Shutdown::State {
    std::mutex mutex;
    std::condition_variable changed;
    bool begun = false;
};

Shutdown::Shutdown() : state_(std::make_shared<State>()) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    std::thread([signals, shutdown = *this] {
        int signal = 0;
        sigwait(&signals, &signal);
        shutdown.begin();
        sigwait(&signals, &signal);
        // A second signal must end the process. Its default action is restored, since a script's background
        // command starts with SIGINT ignored. _Exit follows, since no signal ends a container's first
        // process.
        static_cast<void>(std::signal(signal, SIG_DFL));
        pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
        static_cast<void>(std::raise(signal));
        std::_Exit(128 + signal);
    }).detach();
}

void Shutdown::begin() const {
    const std::lock_guard lock(state_->mutex);
    if (std::exchange(state_->begun, true)) return;
    state_->changed.notify_all();
    std::thread(enforceDeadline).detach();
}

bool Shutdown::waitFor(std::chrono::seconds longest) const {
    std::unique_lock lock(state_->mutex);
    return state_->changed.wait_for(lock, longest, [this] { return state_->begun; });
}

void exitNow() {
    std::_Exit(deviceFault() ? 1 : 0);
}

}  // namespace voxcast
