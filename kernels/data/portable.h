#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#include <cuda.h>  // GLM reads CUDA_VERSION.
#define VOXCAST_HD __host__ __device__ __forceinline__
#define VOXCAST_OUTLINED __host__ __device__ __noinline__ inline
#else
#define VOXCAST_HD __attribute__((always_inline)) inline
/// Marks long and seldom used functions, which would swell every loop that inlined them. They are static so
/// that the linker cannot pick a copy that was compiled for another instruction set.
#define VOXCAST_OUTLINED __attribute__((noinline, flatten)) static inline
#endif

#ifdef __CUDA_ARCH__
#define VOXCAST_UNROLL _Pragma("unroll")
#else
#define VOXCAST_UNROLL
#endif

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

// Macros and small functions that let one source compile for both the CPU and the GPU.
namespace voxcast::kernels {

inline constexpr float kInfinity = __builtin_huge_valf();
inline constexpr float kNan = __builtin_nanf("");

// lesser() and greater() return `a` if `b` is NaN. They avoid fminf and fmaxf on the host, where those are
// library calls.
VOXCAST_HD float lesser(float a, float b) {
#ifdef __CUDA_ARCH__
    return fminf(a, b);
#else
    return b < a ? b : a;
#endif
}

VOXCAST_HD float greater(float a, float b) {
#ifdef __CUDA_ARCH__
    return fmaxf(a, b);
#else
    return b > a ? b : a;
#endif
}

/// Gives `low` for NaN.
VOXCAST_HD float clamped(float value, float low, float high) {
    return lesser(high, greater(low, value));
}

VOXCAST_HD int clamped(int value, int low, int high) {
    const int lowered = value > high ? high : value;
    return lowered < low ? low : lowered;
}

template <typename Value>
VOXCAST_HD Value lerp(Value from, Value to, float fraction) {
    return from + (to - from) * fraction;
}

struct WholeNumber {
    int index;
    float value;
};

/// Rounds down a number from 0 to below 2^23, and returns it as both an int and a float. The GPU does this by
/// addition, which is eight times as fast as its conversions.
VOXCAST_HD WholeNumber wholePart(float number) {
#ifdef __CUDA_ARCH__
    const float shifted = __fadd_rd(number, 0x1p23F);
    return {__float_as_int(shifted) - __float_as_int(0x1p23F), __fsub_rn(shifted, 0x1p23F)};
#else
    const int index = static_cast<int>(number);
    return {index, static_cast<float>(index)};
#endif
}

VOXCAST_HD float inverseSqrt(float value) {
#ifdef __CUDA_ARCH__
    return rsqrtf(value);
#else
    return 1.0F / std::sqrt(value);
#endif
}

/// Reads memory that no thread writes during the launch.
template <typename T>
VOXCAST_HD T loadConstant(const T* address) {
#ifdef __CUDA_ARCH__
    return __ldg(address);
#else
    return *address;
#endif
}

VOXCAST_HD std::size_t linearIndex(glm::ivec3 at, glm::ivec3 size) {
    return (static_cast<std::size_t>(at.z) * size.y + at.y) * size.x + at.x;
}

VOXCAST_HD std::size_t elementCount(glm::ivec3 size) {
    return static_cast<std::size_t>(size.x) * size.y * size.z;
}

}  // namespace voxcast::kernels
