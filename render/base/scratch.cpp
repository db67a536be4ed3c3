#include "render/base/scratch.h"

#include <algorithm>
#include <mutex>
#include <vector>

namespace voxcast {
namespace {

/// The allocator itself reuses anything smaller.
constexpr std::size_t kSmallestSpare = 256 << 10;
constexpr std::size_t kLargestSpare = 17 << 20;
constexpr std::size_t kMostSpareBytes = 96 << 20;

/// The memory that waits for another buffer, the oldest first.
struct Spares {
    struct Spare {
        Scratch::Memory bytes;
        std::size_t capacity = 0;
    };

    Spares() { all.reserve(kMostSpareBytes / kSmallestSpare + 1); }

    static Spares& ofThisProcess() {
        static Spares spares;
        return spares;
    }

    std::mutex mutex;
    std::vector<Spare> all;
    std::size_t bytes = 0;
};

}  // namespace

std::span<std::byte> Scratch::take(std::size_t bytes) {
    size_ = bytes;
    if (bytes_ && bytes <= capacity_) return {bytes_.get(), bytes};
    giveBack();
    if (bytes >= kSmallestSpare) {
        Spares& spares = Spares::ofThisProcess();
        const std::lock_guard lock(spares.mutex);
        const auto fitting = std::find_if(spares.all.rbegin(), spares.all.rend(), [&](const auto& spare) {
            return spare.capacity >= bytes && spare.capacity <= 2 * bytes;
        });
        if (fitting != spares.all.rend()) {
            bytes_ = std::move(fitting->bytes);
            capacity_ = fitting->capacity;
            spares.bytes -= capacity_;
            spares.all.erase(std::prev(fitting.base()));
            return {bytes_.get(), bytes};
        }
    }
    bytes_.reset(static_cast<std::byte*>(::operator new(bytes, kAlignment)));
    capacity_ = bytes;
    return {bytes_.get(), bytes};
}

void Scratch::freeSpares() {
    Spares& spares = Spares::ofThisProcess();
    const std::lock_guard lock(spares.mutex);
    spares.all.clear();
    spares.bytes = 0;
}

void Scratch::giveBack() {
    if (!bytes_ || capacity_ < kSmallestSpare || capacity_ > kLargestSpare) return bytes_.reset();
    Spares& spares = Spares::ofThisProcess();
    const std::lock_guard lock(spares.mutex);
    spares.all.push_back({std::move(bytes_), capacity_});
    for (spares.bytes += capacity_; spares.bytes > kMostSpareBytes; spares.all.erase(spares.all.begin()))
        spares.bytes -= spares.all.front().capacity;
}

}  // namespace voxcast
