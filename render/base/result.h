#pragma once

#include <functional>
#include <utility>
#include <variant>

#include "render/base/error.h"

namespace voxcast {

/// A value or the Error that prevented it, for handing between threads.
template <typename T>
class Result {
public:
    Result(T value) : outcome_(std::move(value)) {}
    Result(Error error) : outcome_(std::move(error)) {}

    [[nodiscard]] bool ok() const { return outcome_.index() == 0; }
    [[nodiscard]] const Error& error() const { return std::get<Error>(outcome_); }

    /// Throws the error, if that is what it holds.
    T& value() {
        if (!ok()) throw Error(error());
        return std::get<T>(outcome_);
    }

private:
    std::variant<T, Error> outcome_;
};

/// Called once, on any thread, and perhaps before the call that it was given to returns.
template <typename T>
using Done = std::function<void(Result<T>)>;

template <typename Work>
auto attempt(const Work& work) -> Result<decltype(work())> {
    try {
        return work();
    } catch (...) {
        return toError(std::current_exception());
    }
}

}  // namespace voxcast
