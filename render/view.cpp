#include "render/view.h"

#include <algorithm>

namespace voxcast {

LayerRequest withDefaults(LayerRequest layer, const LayerRequest& defaults) {
    const auto fill = [](auto& field, const auto& fallback) {
        if (!field) field = fallback;
    };
    fill(layer.volume, defaults.volume);
    fill(layer.channel, defaults.channel);
    fill(layer.time, defaults.time);
    fill(layer.matrix, defaults.matrix);
    fill(layer.interpolation, defaults.interpolation);
    fill(layer.look.window, defaults.look.window);
    fill(layer.look.opacity, defaults.look.opacity);
    fill(layer.look.color, defaults.look.color);
    return layer;
}

std::vector<std::string> volumeIdsOf(const View& view) {
    std::vector<std::string> ids{view.volume};
    if (!view.layers) return ids;
    for (const LayerRequest& layer : *view.layers) {
        if (layer.volume && std::ranges::find(ids, *layer.volume) == ids.end()) ids.push_back(*layer.volume);
    }
    return ids;
}

}  // namespace voxcast
