#pragma once

#include <cstddef>

namespace voxcast {

inline constexpr int kViewVersion = 1;
inline constexpr std::size_t kMaxCurvePoints = 1024;
/// A pane keeps its `viewer`, in which a value costs many times its text.
inline constexpr std::size_t kMaxViewerValues = 32768;

}  // namespace voxcast
