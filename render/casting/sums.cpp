#include "render/casting/sums.h"

#include "render/base/result.h"
#include "render/schedule/requests.h"

namespace voxcast {
namespace {

constexpr std::chrono::milliseconds kStalledAfter{500};

}  // namespace

std::shared_ptr<Sums> makeSums() {
    return std::make_shared<Sums>();
}

std::size_t FilmShape::bytes() const {
    return (sizeof(kernels::PixelSum) + (mostGuided > 0 ? sizeof(kernels::Clues) : 0)) * width * rows;
}

Sums FilmShape::sumsIn(std::shared_ptr<Buffer> buffer) const {
    if (!buffer) return {};
    auto* sums = static_cast<kernels::PixelSum*>(buffer->data());
    auto* clues = reinterpret_cast<kernels::Clues*>(sums + static_cast<std::size_t>(width) * rows);
    return {std::move(buffer), {sums, mostGuided > 0 ? clues : nullptr, width, rows, mostGuided}};
}

std::shared_ptr<Buffer> SumsPool::tryAllocate(std::size_t bytes, Lane& lane) {
    const std::size_t most = cache_.budget() / 16;
    if (*used_ + bytes > most) dropStalled();
    if (used_->fetch_add(bytes) + bytes <= most) {
        Result<std::shared_ptr<Buffer>> made = attempt([&] {
            auto room =
                std::make_shared<ResourceCache::Reservation>(cache_.reserve(bytes, "a picture's sums"));
            return std::shared_ptr<Buffer>(
                lane.allocate(bytes).release(),
                [backend = backend_, used = used_, room, bytes](const Buffer* buffer) {
                    delete buffer;
                    *used -= bytes;
                });
        });
        if (made.ok()) return std::move(made.value());
    }
    *used_ -= bytes;
    return nullptr;
}

void SumsPool::pause(const std::shared_ptr<Sums>& sums) {
    if (!sums) return;
    const std::lock_guard lock(mutex_);
    std::erase_if(paused_, [](const auto& entry) { return entry.first.expired(); });
    if (sums->buffer) paused_[sums] = Clock::now();
}

void SumsPool::resume(const std::shared_ptr<Sums>& sums) {
    if (!sums) return;
    const std::lock_guard lock(mutex_);
    paused_.erase(sums);
}

void SumsPool::dropStalled() {
    const std::lock_guard lock(mutex_);
    std::erase_if(paused_, [now = Clock::now()](const auto& entry) {
        if (now - entry.second < kStalledAfter) return false;
        if (const auto sums = entry.first.lock()) *sums = {};
        return true;
    });
}

}  // namespace voxcast
