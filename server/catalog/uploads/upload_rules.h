#pragma once

#include <string>
#include <string_view>

#include "catalog/uploads/open_folder.h"

// These checks decide what an upload may be called and where it may go. The rule is that none of the owner's
// volumes may come to read differently; every file that was not uploaded is the owner's. Each check throws
// its reason.
namespace voxcast {

/// checkContent() needs this many bytes from the start of a file.
inline constexpr std::size_t kUploadHeadBytes = 132;

void checkUploadId(const std::string& id);

/// Refuses a folder that is a Zarr of the owner's. Call it for each folder on the way to the upload, the
/// served one included.
void checkAncestor(const OpenFolder& folder);

/// Refuses a name that would change how the owner's files in `folder` are read.
void checkName(const OpenFolder& folder, const std::string& name);

/// Refuses a file whose first bytes, `head`, would make it join a series of the owner's. The file has already
/// passed checkName().
void checkContent(const OpenFolder& folder, const std::string& name, std::string_view head);

/// Returns whether `name` is a file that is still as it was uploaded.
bool isUpload(const OpenFolder& folder, const std::string& name);

}  // namespace voxcast
