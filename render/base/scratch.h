#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>

namespace voxcast {

/// Memory that is reused, and is not touched until it is written. What a buffer leaves behind goes to the
/// next one, since fresh pages cost more than reading a chunk into them does.
class Scratch {
public:
    /// On some processors, the kernel copies three times as fast into memory that starts on a cache line.
    static constexpr std::align_val_t kAlignment{64};

    struct Free {
        void operator()(std::byte* bytes) const { ::operator delete(bytes, kAlignment); }
    };
    using Memory = std::unique_ptr<std::byte[], Free>;

    Scratch() = default;
    explicit Scratch(std::size_t bytes) { take(bytes); }
    Scratch(Scratch&&) noexcept = default;
    Scratch& operator=(Scratch&&) noexcept = default;
    ~Scratch() { giveBack(); }

    /// Returns room for `bytes`. What the buffer held before may be lost.
    std::span<std::byte> take(std::size_t bytes);

    /// These describe what was last taken.
    [[nodiscard]] std::byte* data() const { return bytes_.get(); }
    [[nodiscard]] std::span<std::byte> bytes() const { return {data(), data() ? size_ : 0}; }

    /// Frees the memory that waits for another buffer.
    static void freeSpares();

private:
    void giveBack();

    Memory bytes_;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

}  // namespace voxcast
