#pragma once

#include <utility>

namespace voxcast {

/// The sole owner of a C library's handle, which `Release` frees. A zero handle owns nothing.
template <typename Handle, void (*Release)(Handle)>
class Owned {
public:
    Owned() = default;
    explicit Owned(Handle handle) : handle_(handle) {}
    Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, Handle{})) {}

    Owned& operator=(Owned&& other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }

    ~Owned() {
        if (handle_) Release(handle_);
    }

    [[nodiscard]] Handle get() const { return handle_; }

    /// Returns the address for the out-parameter of the call that makes the handle. The owner must be empty.
    Handle* out() { return &handle_; }

private:
    Handle handle_{};
};

}  // namespace voxcast
