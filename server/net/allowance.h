#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>

namespace voxcast::net {

/// Counts how much of something scarce, such as bytes or connections, is in use. Thread-safe.
class Allowance {
    using Count = std::shared_ptr<std::atomic<std::size_t>>;

public:
    /// One user's part of an allowance, which its destructor gives back. It may outlive the allowance.
    class Share {
    public:
        explicit Share(const Allowance& allowance) : used_(allowance.used_) {}
        Share(Share&& other) noexcept : used_(std::move(other.used_)), held_(std::exchange(other.held_, 0)) {}
        Share& operator=(Share&&) = delete;
        ~Share() { shrinkTo(0); }

        /// Changes nothing, and returns false, if growing would take all shares together past `most`.
        [[nodiscard]] bool resize(std::size_t amount, std::size_t most) {
            shrinkTo(amount);
            const std::size_t more = amount - held_;
            if (more == 0) return true;
            std::size_t used = *used_;
            do {
                if (used + more > most) return false;
            } while (!used_->compare_exchange_weak(used, used + more));
            held_ = amount;
            return true;
        }

        void shrinkTo(std::size_t amount) {
            if (amount < held_) *used_ -= std::exchange(held_, amount) - amount;
        }

    private:
        Count used_;
        std::size_t held_ = 0;
    };

    [[nodiscard]] std::size_t used() const { return *used_; }

private:
    Count used_ = std::make_shared<std::atomic<std::size_t>>(0);
};

}  // namespace voxcast::net
