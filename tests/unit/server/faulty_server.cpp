// voxcast itself, in surroundings that fail when a line on standard input says so:
//   block    reads of files wait, and "blocked" is printed when the first does
//   unblock  they go on
//   note     a GPU fault is noted, as the CUDA back end would
//   crash    a kernel really reads an illegal address

#include <sys/types.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <unistd.h>

#include "cli/command_line.h"
#include "render/backend/backend.h"
#include "render/backend/make_backend.h"
#include "render/base/device_fault.h"
#include "render/base/error.h"

namespace voxcast {
namespace {

std::atomic<bool> blocking = false;
std::atomic<bool> announced = false;

/// A texture with no memory behind it, so that a kernel which reads it faults.
class WildTexture final : public Texture {
public:
    [[nodiscard]] kernels::TextureRef ref(bool /*linear*/) const override {
        kernels::TextureRef texture{};
        texture.size = glm::ivec3(64);
        return texture;
    }
    [[nodiscard]] const kernels::ValueRange* cells() const override { return nullptr; }
    [[nodiscard]] kernels::ValueRange range() const override { return {}; }
};

/// A second back end shares the server's CUDA context.
void readIllegalAddress() {
    const auto backend = makeBackend({.backend = BackendChoice::Cuda});
    const auto lane = backend->makeLane();
    try {
        lane->builder().buildDistanceMaps(WildTexture(), std::array<kernels::VisibleValues, 1>());
    } catch (const Error&) {
        // This thread keeps its objects for ever, so that the test sees only what the server does with its
        // own.
        while (true) pause();
    }
    std::abort();
}

void obey(std::string_view order) {
    if (order == "note") return noteDeviceFault("the test's own fault");
    if (order == "crash") return readIllegalAddress();
    blocking = order == "block";
    blocking.notify_all();
}

/// Reads the orders without stdio, since exit() would wait for the lock that a blocked read holds.
void takeOrders() {
    std::string line;
    for (char next = 0; read(STDIN_FILENO, &next, 1) == 1;) {
        if (next != '\n') {
            line += next;
            continue;
        }
        obey(std::exchange(line, {}));
        std::puts("done");
        std::fflush(stdout);
    }
}

}  // namespace
}  // namespace voxcast

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's --wrap names these.
extern "C" ssize_t __real_pread(int file, void* into, std::size_t bytes, off_t offset);

extern "C" ssize_t __wrap_pread(int file, void* into, std::size_t bytes, off_t offset) {
    using namespace voxcast;
    if (blocking && !announced.exchange(true)) {
        std::puts("blocked");
        std::fflush(stdout);
    }
    blocking.wait(true);
    return __real_pread(file, into, bytes, offset);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

int main(int argc, char** argv) {
    // The thread that takes orders blocks all signals, so that the server's own thread gets them.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread(voxcast::takeOrders).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    voxcast::parseCommandLine(argc, argv)();
}
