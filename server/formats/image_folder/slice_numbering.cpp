#include "formats/image_folder/slice_numbering.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

namespace voxcast {
namespace {

/// A volume has at most this many planes for each file, which bounds what gaps can cost.
constexpr std::int64_t kWidestMeanStep = 10;

/// Returns how many planes each step between numbers spans, where one plane takes `unit`. Returns nothing if
/// the steps do not fit that, or would make too many planes.
std::optional<std::vector<std::int64_t>> spansOf(const std::vector<std::int64_t>& steps, std::int64_t unit,
                                                 const Notation& notation) {
    std::vector<std::int64_t> spans;
    std::int64_t room = kWidestMeanStep * (std::ssize(steps) + 1) - 1;
    for (const std::int64_t step : steps) {
        const std::int64_t span = (step + unit / 2) / unit;
        // Each decimal may have been rounded.
        const std::int64_t slack = notation.places > 0 && unit > 2 ? span : 0;
        room -= span;
        if (room < 0 || std::abs(step - span * unit) > slack) return std::nullopt;
        spans.push_back(span);
    }
    return spans;
}

}  // namespace

std::optional<SliceNumbering> placeSlices(const std::set<std::int64_t>& numbers, const Notation& notation,
                                          std::vector<std::string>& warnings) {
    const std::vector<std::int64_t> sorted(numbers.begin(), numbers.end());
    SliceNumbering numbering{.planes = {{sorted.front(), 0}}};
    if (sorted.size() < 2) return numbering;
    std::vector<std::int64_t> steps;
    for (std::size_t i = 1; i < sorted.size(); ++i) steps.push_back(sorted[i] - sorted[i - 1]);
    const std::int64_t least = std::ranges::min(steps);
    const auto isGap = [&](std::int64_t step) { return !notation.isSameStep(step, least); };
    const std::int64_t gaps = std::ranges::count_if(steps, isGap);
    const bool regular = steps.size() > 1 && 2 * gaps < std::ssize(steps);
    const bool fromTheStart = steps.size() > 1 && sorted.front() / notation.one() <= kWidestMeanStep;
    if (!regular && !fromTheStart &&
        (sorted.back() - sorted.front()) / notation.one() > kWidestMeanStep * std::ssize(steps))
        return std::nullopt;

    // Whole numbers such as 0, 3, 7, 10 are rounded positions, and not what is left of eleven slices.
    const bool rounded = notation.places > 0 || (least > 2 && std::ranges::max(steps) - least <= 1);
    const std::int64_t unit = rounded ? least
                                      : std::reduce(steps.begin(), steps.end(), least,
                                                    [](auto a, auto b) { return std::gcd(a, b); });
    const auto spans = spansOf(steps, unit, notation);
    if (spans && notation.places == 0) numbering.step = unit;
    for (std::size_t i = 0; i < steps.size(); ++i)
        numbering.planes[sorted[i + 1]] = numbering.planes[sorted[i]] + (spans ? (*spans)[i] : 1);
    if (gaps > 0) {
        const auto gap = std::ranges::find_if(steps, isGap) - steps.begin();
        warnings.push_back(
            fmt::format("the slice numbers have {} gap{}, the first from {} to {}; {}", gaps,
                        gaps == 1 ? "" : "s", notation.spell(sorted[gap]), notation.spell(sorted[gap + 1]),
                        spans ? "the nearest slice stands in for each missing one"
                              : "they are too wide or uneven to fill, so the slices are evenly spaced"));
    }
    return numbering;
}

}  // namespace voxcast
