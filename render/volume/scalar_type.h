#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace voxcast {

/// How a file stores one value.
enum class ScalarType { UInt8, Int8, UInt16, Int16, UInt32, Int32, UInt64, Int64, Float32, Float64 };

/// Calls `visitor` with a zero of the C++ type that `type` stands for.
template <typename Visitor>
decltype(auto) visitScalarType(ScalarType type, Visitor&& visitor) {
    switch (type) {
        case ScalarType::UInt8: return visitor(std::uint8_t{});
        case ScalarType::Int8: return visitor(std::int8_t{});
        case ScalarType::UInt16: return visitor(std::uint16_t{});
        case ScalarType::Int16: return visitor(std::int16_t{});
        case ScalarType::UInt32: return visitor(std::uint32_t{});
        case ScalarType::Int32: return visitor(std::int32_t{});
        case ScalarType::UInt64: return visitor(std::uint64_t{});
        case ScalarType::Int64: return visitor(std::int64_t{});
        case ScalarType::Float32: return visitor(float{});
        case ScalarType::Float64: break;
    }
    return visitor(double{});
}

inline std::size_t byteSize(ScalarType type) {
    return visitScalarType(type, [](auto value) { return sizeof(value); });
}

inline bool isFloatingPoint(ScalarType type) {
    return type == ScalarType::Float32 || type == ScalarType::Float64;
}

/// Returns a type's name, such as "uint8", "int16" or "float32".
std::string_view nameOf(ScalarType type);
std::optional<ScalarType> scalarTypeNamed(std::string_view name);

}  // namespace voxcast
