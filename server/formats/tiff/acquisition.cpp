#include "formats/tiff/acquisition.h"

#include <algorithm>
#include <utility>

namespace voxcast {

std::int64_t Acquisition::countOf(char letter) const {
    std::int64_t count = 1;
    for (const LetteredAxis& axis : axes) count *= axis.letter == letter ? axis.size : 1;
    return count;
}

std::optional<Acquisition> acquisitionWithPositions(TiffFile& tiff) {
    for (const auto read : {lsmAcquisition, fluoViewAcquisition, microManagerAcquisition}) {
        if (std::optional<Acquisition> acquisition = read(tiff)) return acquisition;
    }
    return std::nullopt;
}

std::optional<Acquisition> acquisitionIn(TiffFile& tiff) {
    for (const auto read : {acquisitionWithPositions, metaMorphAcquisition, scanImageAcquisition}) {
        if (std::optional<Acquisition> acquisition = read(tiff)) return acquisition;
    }
    // The second page of a gel scanner's file is there only to hold tags.
    if (tiff.gelDirectory()) return Acquisition{.directories = tiff.directories(1)};
    return std::nullopt;
}

std::vector<Axis> stackAxes(const Acquisition& acquisition) {
    std::vector<Axis> axes;
    axes.reserve(acquisition.axes.size());
    for (const auto& [letter, size] : acquisition.axes)
        axes.push_back({letter == 'z'   ? AxisRole::Space
                        : letter == 't' ? AxisRole::Time
                                        : AxisRole::Channel,
                        size});
    return axes;
}

std::vector<Member> positionsOf(const Source& source, const Acquisition& acquisition) {
    constexpr std::int64_t kMostPositions = 10'000;
    // This throws for sizes whose product could overflow.
    pageCount(source, stackAxes(acquisition));
    const std::int64_t count = acquisition.countOf('p');
    if (count == 1) return {Member{}};
    if (count > kMostPositions)
        source.fail(ErrorKind::Unsupported, "has {} positions; the limit is {}", count, kMostPositions);
    std::vector<Member> members;
    members.reserve(count);
    for (std::int64_t position = 0; position < count; ++position)
        members.push_back(memberOf(source, std::to_string(position), fmt::format("position {}", position)));
    return members;
}

std::int64_t chosenPosition(const Source& source, const Acquisition& acquisition, const std::string& key,
                            std::vector<std::string>& warnings) {
    const std::vector<Member> members = positionsOf(source, acquisition);
    const auto found = std::ranges::find(members, key, &Member::key);
    if (found != members.end()) return found - members.begin();
    if (!key.empty()) refuseKey(source, key, members);
    warnings.push_back(fmt::format("this is the first of {} positions; they have the keys ::0 to ::{}",
                                   members.size(), members.size() - 1));
    return 0;
}

void keepPosition(const Acquisition& acquisition, std::int64_t position, ImageStack& stack) {
    if (acquisition.countOf('p') == 1) return;
    std::int64_t stride = 1;
    for (std::size_t axis = 0; axis < acquisition.axes.size(); ++axis) {
        if (acquisition.axes[axis].letter != 'p') {
            stride *= stack.axes[axis].size;
            continue;
        }
        const std::int64_t size = std::exchange(stack.axes[axis].size, 1);
        std::vector<StackPage> kept;
        for (std::int64_t page = 0; page < std::ssize(stack.pages); ++page) {
            if (page / stride % size == position % size) kept.push_back(stack.pages[page]);
        }
        stack.pages = std::move(kept);
        position /= size;
    }
}

}  // namespace voxcast
