#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "api/json/json.h"
#include "cli/commands.h"

// These functions read and write the commands' small files. Errors name the file and the system's reason.
namespace voxcast {

/// Returns the text of a file, as openText() gives it.
std::string readTextFile(const std::filesystem::path& path);

/// Writes a file so that it appears whole or not at all.
void writeFile(const std::filesystem::path& path, std::string_view contents);

/// Returns the view that --view and --preset describe, which is {} if neither is given.
Json readView(const ViewSource& source);

}  // namespace voxcast
