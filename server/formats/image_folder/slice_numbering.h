#pragma once

#include <map>
#include <optional>
#include <set>

#include "formats/image_folder/numbered_names.h"

namespace voxcast {

/// Where numbered slices lie in their volume.
struct SliceNumbering {
    /// The plane of each number. The first is 0, and a gap in the numbers leaves planes out.
    std::map<std::int64_t, std::int64_t> planes;
    /// As PlaneSequence::step.
    std::int64_t step = 1;
};

/// Places slices by their numbers, and warns of gaps. Returns nothing if the numbers are too scattered to
/// count planes, as dates are.
std::optional<SliceNumbering> placeSlices(const std::set<std::int64_t>& numbers, const Notation& notation,
                                          std::vector<std::string>& warnings);

}  // namespace voxcast
