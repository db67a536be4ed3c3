#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "render/volume/scalar_type.h"

namespace voxcast {

/// Returns the values of `type` that `bytes` hold in this machine's byte order. They need not be aligned.
inline std::vector<double> doublesIn(std::span<const std::byte> bytes, ScalarType type) {
    std::vector<double> numbers(bytes.size() / byteSize(type));
    visitScalarType(type, [&](auto value) {
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            std::memcpy(&value, &bytes[i * sizeof(value)], sizeof(value));
            numbers[i] = static_cast<double>(value);
        }
    });
    return numbers;
}

}  // namespace voxcast
