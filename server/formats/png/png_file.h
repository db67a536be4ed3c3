#pragma once

#include <memory>
#include <string_view>

#include "formats/reader/image_file.h"

namespace voxcast {

inline bool startsLikePng(std::string_view head) {
    return head.starts_with("\x89PNG\r\n\x1a\n");
}

/// Opens a PNG file. The result borrows `file`.
std::unique_ptr<ImageFile> openPng(const InputFile& file);

}  // namespace voxcast
