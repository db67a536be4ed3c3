#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/storage/source.h"
#include "render/volume/volume_reader.h"

namespace voxcast::zarr {

/// An axis as the metadata describes it. The name and the type are in lower case, and any part may be empty.
struct NamedAxis {
    std::string name;
    std::string type;
    std::string unit;
};

/// A scale or a translation, with a number for each axis.
struct Transformation {
    bool translation = false;
    std::vector<double> values;
};

/// One level of a multiscale image.
struct Dataset {
    std::string path;
    /// The transformations in the order to apply them: the dataset's own, and then those of all levels.
    std::vector<Transformation> transformations;
    /// Whether the level states its scale, which none did before OME-Zarr 0.4.
    bool hasOwnScale = false;
};

/// What a group or an array says of itself, OME-Zarr's metadata above all.
struct Attributes {
    /// Whether the node is an array. parseAttributes() can tell only from a `zarr.json`.
    bool isArray = false;
    std::size_t multiscaleCount = 0;
    /// The axes of the first multiscale image, or the names of an array's dimensions.
    std::vector<NamedAxis> axes;
    std::vector<Dataset> datasets;
    std::vector<ChannelLabel> channels;
    bool labelMap = false;
    std::vector<Segment> segments;
};

/// Reads a `.zattrs` or a `zarr.json`. Errors are in the name of `source`.
Attributes parseAttributes(const Source& source, std::string_view document);

}  // namespace voxcast::zarr
