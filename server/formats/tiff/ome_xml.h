#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/storage/source.h"
#include "render/volume/volume_reader.h"

namespace voxcast {

/// A run of pages that hold consecutive planes.
struct OmeTiffData {
    /// Empty for the file that holds the document.
    std::string fileName;
    std::int64_t firstPage = 0;
    /// Along z, channels and time.
    std::array<std::int64_t, 3> firstPlane{};
    /// Nothing for as many as the file has.
    std::optional<std::int64_t> count;
};

/// Counts and indices are -1 where the document's are no numbers.
struct OmeImage {
    std::string name;
    std::int64_t width = 0;
    std::int64_t height = 0;
    /// Along z, channels and time. Each sample of a colour page counts as a channel.
    std::array<std::int64_t, 3> size{};
    /// In lower case, the fastest first: "xyzct".
    std::string dimensionOrder;
    /// Along x, y and z; 0 where it is not given.
    std::array<double, 3> physicalSize{};
    std::array<std::string, 3> physicalUnit;
    std::vector<ChannelLabel> channels;
    std::vector<OmeTiffData> data;
};

struct OmeDocument {
    /// Where the document is only a pointer to the real one.
    std::string metadataFile;
    std::vector<OmeImage> images;
};

bool looksLikeOmeXml(std::string_view text);

/// Throws, in the name of `source`, if `xml` is malformed.
OmeDocument parseOmeXml(const Source& source, std::string_view xml);

}  // namespace voxcast
