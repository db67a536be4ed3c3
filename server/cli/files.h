#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "api/json/json.h"
#include "cli/commands.h"

// The small files that commands read and write. Errors name the file and the system's reason.
namespace voxcast {

/// Returns the text of a file, as openText() gives it.
std::string readTextFile(const std::filesystem::path& path);

/// The file appears whole or not at all.
void writeFile(const std::filesystem::path& path, std::string_view contents);

/// The view of --view and --preset; {} without either.
Json readView(const ViewSource& source);

}  // namespace voxcast
