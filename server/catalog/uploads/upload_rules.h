#pragma once

#include <string>
#include <string_view>

#include "catalog/uploads/open_folder.h"

// What an upload may be called and where it may go. None of the owner's volumes may come to read
// differently, and the owner's are all the files that were not uploaded. Each check throws its reason.
namespace voxcast {

/// As much of a file's start as checkContent() needs.
inline constexpr std::size_t kUploadHeadBytes = 132;

void checkUploadId(const std::string& id);

/// For each folder on the way to the upload, the served one included.
void checkAncestor(const OpenFolder& folder);

/// For the file `name` in `folder`.
void checkName(const OpenFolder& folder, const std::string& name);

/// For a file that has passed checkName(), and starts with `head`.
void checkContent(const OpenFolder& folder, const std::string& name, std::string_view head);

/// Whether `name` is a file that is still as it was uploaded.
bool isUpload(const OpenFolder& folder, const std::string& name);

}  // namespace voxcast
