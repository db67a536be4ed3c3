#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace voxcast {

/// How a number in a name was read. All the names of a family share it.
struct Notation {
    /// The number of decimal places. The number itself is stored in units of its last place.
    int places = 0;
    /// A warning to give if another reading would put the files in another order, or null.
    const char* doubt = nullptr;

    [[nodiscard]] std::int64_t one() const;
    [[nodiscard]] std::string spell(std::int64_t number) const;
    /// Returns whether a step between neighbours equals `least`, apart from the rounding of decimals.
    [[nodiscard]] bool isSameStep(std::int64_t step, std::int64_t least) const;
};

/// A file name taken apart: "Ch1_z07.tif" has the words "ch", "_z" and ".tif" around the numbers 1 and 7.
struct NumberedName {
    std::string name;
    std::vector<std::string> words;
    std::vector<std::int64_t> numbers;
    std::vector<Notation> notations;
};

/// Names with the same words.
using NameFamily = std::vector<NumberedName>;

/// Sorts into families the names of TIFF and PNG files that have a number. A name's neighbours tell whether
/// its dashes are minus signs and its dots decimal points.
std::vector<NameFamily> findNameFamilies(const std::vector<std::string>& names);

/// Returns whether the letters that end `word` are one of `labels`, which have spaces between them.
bool hasLabel(std::string_view word, std::string_view labels);

}  // namespace voxcast
