#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/storage/source.h"
#include "render/volume/volume_reader.h"

namespace voxcast::zarr {

/// The name and the type are in lower case. Any part may be empty.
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

struct Dataset {
    std::string path;
    /// In the order to apply them: the dataset's own, then those of all levels.
    std::vector<Transformation> transformations;
    /// Before OME-Zarr 0.4 a level says nothing of its scale.
    bool hasOwnScale = false;
};

/// What a group or an array says of itself, OME-Zarr's metadata above all.
struct Attributes {
    /// Only a `zarr.json` says so.
    bool isArray = false;
    std::size_t multiscaleCount = 0;
    /// Those of the first multiscale image, or the names of an array's dimensions.
    std::vector<NamedAxis> axes;
    std::vector<Dataset> datasets;
    std::vector<ChannelLabel> channels;
    bool labelMap = false;
    std::vector<Segment> segments;
};

/// Reads a `.zattrs` or a `zarr.json`. Errors are in the name of `source`.
Attributes parseAttributes(const Source& source, std::string_view document);

}  // namespace voxcast::zarr
