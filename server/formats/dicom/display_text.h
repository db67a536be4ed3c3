#pragma once

#include <array>
#include <set>
#include <string>

#include "formats/dicom/item.h"

namespace voxcast::dicom {

/// Makes free text from a data set fit to show: in UTF-8, on one short line, and without the patient's names
/// and ids.
class DisplayText {
public:
    explicit DisplayText(const Item& root);

    std::string operator()(const std::string& stored) const;

private:
    [[nodiscard]] std::string decoded(const std::string& stored) const;

    std::string characterSets_;
    /// The folded names and ids, first as they are spelled and then with their digraphs shortened.
    std::array<std::set<std::u32string>, 2> secrets_;
};

}  // namespace voxcast::dicom
