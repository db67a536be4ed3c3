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
    /// The name is empty for the file that holds the document.
    std::string fileName;
    std::int64_t firstPage = 0;
    /// The indices of the first plane along z, channels and time.
    std::array<std::int64_t, 3> firstPlane{};
    /// The number of pages. If it is absent, the run goes on to the end of the file.
    std::optional<std::int64_t> count;
};

/// A further axis that is folded into z, channels or time, where it varies fastest.
struct OmeModulo {
    std::int64_t size = 1;
    /// What it counts, such as "angle", "phase" or "tile".
    std::string type;
};

/// One image of an OME-XML document. A count or an index is -1 where the document's is not a number.
struct OmeImage {
    std::string name;
    std::int64_t width = 0;
    std::int64_t height = 0;
    /// The sizes along z, channels and time. Each sample of a colour page counts as a channel.
    std::array<std::int64_t, 3> size{};
    /// The axes in lower case, the fastest first: "xyzct".
    std::string dimensionOrder;
    /// The size of a voxel along x, y and z, or 0 where it is not given.
    std::array<double, 3> physicalSize{};
    std::array<std::string, 3> physicalUnit;
    std::vector<ChannelLabel> channels;
    std::vector<OmeTiffData> data;
    /// The axes within z, channels and time.
    std::array<OmeModulo, 3> modulo;
    /// The seconds at which each time point's first plane was taken. It is empty unless all are given.
    std::vector<double> times;
    /// The seconds between time points, or 0 where they are not given.
    double timeIncrement = 0;
};

struct OmeDocument {
    /// The file that holds the real document, where this one only points to it.
    std::string metadataFile;
    std::vector<OmeImage> images;
};

bool looksLikeOmeXml(std::string_view text);

/// Parses a document. Throws, in the name of `source`, if `xml` is malformed.
OmeDocument parseOmeXml(const Source& source, std::string_view xml);

}  // namespace voxcast
