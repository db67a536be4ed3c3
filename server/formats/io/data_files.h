#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/storage/source.h"

/// The files that a detached header names.
namespace voxcast {

inline constexpr std::int64_t kMostDataFiles = 100'000;

/// Expands a pattern such as "slice%03d.raw", from `first` up to and with `last`.
std::vector<std::string> numberedNames(const Source& header, std::string_view pattern, std::int64_t first,
                                       std::int64_t last, std::int64_t step);

/// Without the quotes that Windows' "Copy as path" adds.
std::string unquotedName(std::string_view name);

/// The paths of the files that `readNames` finds in `header`, as far as they exist. A damaged header has
/// none: it is listed all the same, and opening it tells the cause.
std::vector<std::filesystem::path> dataFilesOf(
    const Source& header, const std::function<std::vector<std::string>(const InputFile&)>& readNames);

}  // namespace voxcast
