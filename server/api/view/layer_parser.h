#pragma once

#include <vector>

#include "api/json/field.h"
#include "render/view/view.h"

namespace voxcast {

std::vector<LayerRequest> readLayers(const Field& list, Mode mode);

std::vector<LayerRequest> layersOfPreset(const Field& name, Mode mode);

}  // namespace voxcast
