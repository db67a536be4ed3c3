#pragma once

#include <filesystem>
#include <string>

namespace voxcast {

/// Where the server keeps what must outlast it. It may not exist yet.
std::filesystem::path stateFolder();

std::string randomToken();

/// The file holds only the token, and perhaps space around it. Errors name the file, never what it holds.
std::string readToken(const std::filesystem::path& path);

/// The token in the user's state folder, which is made on first use and only they can read. Where it
/// cannot be kept, warns and gives one that lasts for this run.
std::string storedToken();

}  // namespace voxcast
