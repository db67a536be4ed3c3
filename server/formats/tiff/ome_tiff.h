#pragma once

#include <string_view>

#include "formats/reader/format.h"

namespace voxcast {

/// Returns the OME-XML in a TIFF file's first page, or the whole of a companion file. The result is empty if
/// there is none.
std::string omeXmlIn(const InputFile& file);

/// Lists the images that `xml` describes. In a set of files, all files but one are companions. Throws if
/// `xml` is malformed.
Contents identifyOmeTiff(const InputFile& file, std::string_view xml);

OpenedVolume openOmeTiff(const InputFile& file, std::string_view xml, const std::string& key);

}  // namespace voxcast
