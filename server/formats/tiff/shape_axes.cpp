#include "formats/tiff/shape_axes.h"

#include <algorithm>

#include "formats/io/text.h"

namespace voxcast {
namespace {

/// Gives letters to axes that have none, by the habits of microscopists.
void guessLetters(ShapeDescription& array, std::vector<std::string>& warnings) {
    // tifffile's letters for wavelength, lifetime, angle, phase, tile, mosaic, exposure and event never mean
    // depth.
    for (std::size_t axis = 0; axis < array.axes.size(); ++axis) {
        char& letter = array.axes[axis];
        if (std::string_view("ehaprmlv").find(letter) == std::string_view::npos) continue;
        const bool isSeries =
            letter != 'e' && array.shape[axis] > kUsualChannels && array.axes.find('t') == std::string::npos;
        letter = isSeries ? 't' : 'c';
    }
    std::vector<std::size_t> unnamed;
    for (std::size_t axis = array.axes.size(); axis-- > 0;) {
        if (array.shape[axis] > 1 &&
            std::string_view("zcst").find(array.axes[axis]) == std::string_view::npos)
            unnamed.push_back(axis);
    }
    const auto lacks = [&](char letter) { return array.axes.find(letter) == std::string::npos; };
    if (unnamed.empty()) return;
    const bool plainStack = unnamed.size() == 1 && lacks('z');
    if (unnamed.size() > 1 && lacks('z') && array.shape[unnamed[0]] <= kUsualChannels &&
        array.shape[unnamed[1]] > kUsualChannels) {
        std::swap(unnamed[0], unnamed[1]);
    }
    for (const std::size_t axis : unnamed)
        array.axes[axis] = lacks('z') ? 'z' : lacks('c') && array.shape[axis] <= kUsualChannels ? 'c' : 't';
    if (!plainStack)
        warnings.push_back(
            fmt::format("the axes before y and x are not all named: \"{}\" is assumed", array.axes));
}

/// Follows an array such as "xyz", whose pages are not planes of x and y.
void turnPages(ShapeDescription& array, Calibration& calibration) {
    if (array.axes.size() < 3) return;
    const std::string last = array.axes.substr(array.axes.size() - 3);
    if (!std::ranges::is_permutation(last, std::string_view("xyz"))) return;
    for (std::size_t axis = 0; axis < 3; ++axis) calibration.worldAxes[axis] = last[2 - axis] - 'x';
    array.axes.replace(array.axes.size() - 3, 3, "zyx");
}

}  // namespace

std::optional<std::vector<Axis>> shapeAxes(ShapeDescription array, ImageStack& stack,
                                           Calibration& calibration, std::vector<std::string>& warnings) {
    const PixelLayout& layout = stack.layout;
    const auto takeLast = [&](std::int64_t size) {
        while (size > 1 && !array.shape.empty() && array.shape.back() == 1) array.shape.pop_back();
        if (array.shape.empty() || array.shape.back() != size) return size == 1;
        array.shape.pop_back();
        return true;
    };
    const std::vector<std::int64_t> whole = array.shape;
    const bool chunky = (layout.samples == 1 || takeLast(layout.samples)) && takeLast(layout.width) &&
                        takeLast(layout.height);
    if (!chunky) {
        array.shape = whole;
        if (!takeLast(layout.width) || !takeLast(layout.height) || !takeLast(layout.samples))
            return std::nullopt;
        // Unless it is told otherwise, tifffile stores three or four planes as the samples of one page.
        const char letter = layout.samples > 1 ? array.axes[array.shape.size()] : 's';
        const bool guessed =
            letter == 'q' && std::ranges::all_of(array.shape, [](auto size) { return size == 1; });
        if (guessed) {
            warnings.push_back(
                fmt::format("its {} planes are stored as the colours of one page, and are taken for slices",
                            layout.samples));
        }
        if (guessed || letter == 'z' || letter == 't') {
            array.shape.push_back(layout.samples);
            stack.samples = 1;
        }
    }
    if (layout.samples == 1 && array.shape.size() + 2 == whole.size()) turnPages(array, calibration);
    const std::size_t y = array.axes.find('y');
    const std::size_t x = array.axes.find('x');
    if (std::min(x, y) < array.shape.size() || (x != std::string::npos && x < y) ||
        (chunky && layout.samples > 1 && array.axes.back() == 'x')) {
        warnings.push_back(fmt::format("its axes {} are not followed: x and y are those of the stored pages",
                                       text::excerpt(array.axes)));
    }
    array.axes.resize(array.shape.size());
    guessLetters(array, warnings);
    std::vector<Axis> axes;
    for (std::size_t axis = array.shape.size(); axis-- > 0;) {
        const char letter = array.axes[axis];
        const AxisRole role = letter == 'z'   ? AxisRole::Space
                              : letter == 't' ? AxisRole::Time
                                              : AxisRole::Channel;
        axes.push_back({role, array.shape[axis]});
    }
    return axes;
}

}  // namespace voxcast
