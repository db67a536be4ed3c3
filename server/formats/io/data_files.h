#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/storage/source.h"

/// These functions find the data files that a detached header names.
namespace voxcast {

inline constexpr std::int64_t kMostDataFiles = 100'000;

/// Expands a pattern such as "slice%03d.raw" for the numbers from `first` to `last`, both included.
std::vector<std::string> numberedNames(const Source& header, std::string_view pattern, std::int64_t first,
                                       std::int64_t last, std::int64_t step);

/// Removes the quotes that Windows' "Copy as path" puts around a name.
std::string unquotedName(std::string_view name);

/// Returns the paths of the files that `readNames` finds in `header`, up to the first that is missing. A
/// damaged header gives none: it is listed all the same, and opening it tells the cause.
std::vector<std::filesystem::path> dataFilesOf(
    const Source& header, const std::function<std::vector<std::string>(const InputFile&)>& readNames);

}  // namespace voxcast
