#pragma once

#include <cstddef>

namespace voxcast {

inline constexpr int kViewVersion = 1;
inline constexpr std::size_t kMaxCurvePoints = 1024;
/// The values in a view's `viewer` field are limited because the pane keeps them, and each takes many times
/// the memory of its text.
inline constexpr std::size_t kMaxViewerValues = 32768;

}  // namespace voxcast
