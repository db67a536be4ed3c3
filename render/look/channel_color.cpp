#include "render/look/channel_color.h"

#include <algorithm>
#include <array>

#include "render/view/resolved_view.h"

namespace voxcast {

glm::dvec3 channelColor(const VolumeHeader& header, int channel) {
    const std::vector<ChannelLabel>& labels = header.channelLabels;
    const std::optional<glm::dvec3> stated = labels.empty() ? std::nullopt : labels[channel].color;
    if (header.channels == 1) return stated.value_or(glm::dvec3(1));
    // Many programs save every channel as grey, which would not tell them apart.
    const auto sharing = std::ranges::count_if(
        labels, [&](const ChannelLabel& label) { return !label.hidden && label.color == stated; });
    if (stated && (sharing < 2 || sharing < std::ranges::count(labels, false, &ChannelLabel::hidden)))
        return *stated;
    static const std::array<glm::dvec3, kMaxLayers> kPalette = {{{0, 1, 0},
                                                                 {1, 0, 1},
                                                                 {0, 0.8, 1},
                                                                 {1, 0.8, 0},
                                                                 {1, 0.15, 0.1},
                                                                 {0.25, 0.3, 1},
                                                                 {0.9, 0.9, 0.9},
                                                                 {0.6, 0.2, 0.9}}};
    return kPalette[channel % kPalette.size()];
}

}  // namespace voxcast
