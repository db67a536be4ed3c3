#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace voxcast {

/// How a number in a name was read. It is the same for all of a family.
struct Notation {
    /// The number counts in units of its last decimal place.
    int places = 0;
    /// A warning, where another reading would give another order.
    const char* doubt = nullptr;

    [[nodiscard]] std::int64_t one() const;
    [[nodiscard]] std::string spell(std::int64_t number) const;
    /// Whether a step between neighbours is `least`, but for the rounding of decimals.
    [[nodiscard]] bool isSameStep(std::int64_t step, std::int64_t least) const;
};

/// "Ch1_z07.tif" has the words "ch", "_z" and ".tif" around the numbers 1 and 7.
struct NumberedName {
    std::string name;
    std::vector<std::string> words;
    std::vector<std::int64_t> numbers;
    std::vector<Notation> notations;
};

/// Names with the same words.
using NameFamily = std::vector<NumberedName>;

/// Those of the TIFF and PNG files with a number. A name's neighbours tell whether its dashes are minus signs
/// and its dots decimal points.
std::vector<NameFamily> findNameFamilies(const std::vector<std::string>& names);

/// Whether the letters that end `word` are one of `labels`, which have spaces between them.
bool hasLabel(std::string_view word, std::string_view labels);

}  // namespace voxcast
