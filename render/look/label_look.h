#pragma once

#include <cstdint>
#include <map>

#include "render/view/view.h"
#include "render/volume/volume_reader.h"

namespace voxcast {

struct LabelColor {
    glm::dvec3 color{};
    double opacity = 0;
};

/// How a label map is drawn. Label 0 is clear.
struct LabelLook {
    std::map<std::int64_t, LabelColor> listed;
    /// Without one, each label that is not listed has a colour of its own.
    std::optional<glm::dvec3> otherColor;
    double otherOpacity = 1;

    [[nodiscard]] LabelColor of(std::int64_t label) const;
};

/// A label's own style comes first, then the default one, and then the file's colour.
LabelLook completeLabels(const LabelsRequest& request, const VolumeHeader& header, int channel,
                         double usualOpacity);

}  // namespace voxcast
