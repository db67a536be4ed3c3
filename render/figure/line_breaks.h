#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace voxcast {

/// The most that a text may take up.
struct TextRoom {
    /// This is in units of the font's size.
    double width = 0;
    std::size_t lines = 1;
    int characters = 256;
};

/// Makes any bytes into lines of UTF-8 that fit the room, and ends them with an ellipsis if some are left
/// out. A line ends at a line break or between words. Other control characters count as spaces, empty lines
/// are dropped, and no other character has a special meaning.
std::vector<std::string> breakIntoLines(std::string_view text, const TextRoom& room);

}  // namespace voxcast
