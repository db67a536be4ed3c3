#pragma once

#include <string_view>
#include <vector>

#include "formats/storage/source.h"
#include "render/volume/volume_reader.h"

/// These functions read the tables in which programs name and colour the labels of a NIfTI file. Each gives
/// no segments for content of another kind, and leaves out label 0.
namespace voxcast {

/// Reads an extension of Caret, Connectome Workbench, TotalSegmentator or AFNI. Throws if its XML is damaged.
std::vector<Segment> labelsInExtension(const Source& source, std::string_view extension);

/// Reads a line for each label, as MRIcron, FreeSurfer, ITK-SNAP and BIDS write them.
std::vector<Segment> labelsInText(std::string_view table);

/// Colours the labels from 1 to 255 by MRIcron's table: 256 reds, then the greens, then the blues.
void colorByLookupTable(std::string_view table, std::vector<Segment>& segments);

}  // namespace voxcast
