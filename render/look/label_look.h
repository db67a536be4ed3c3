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
    /// The colour of the labels that are not listed. If it is empty, each gets a colour derived from its id.
    std::optional<glm::dvec3> otherColor;
    double otherOpacity = 1;
    /// Labels of a smaller magnitude are clear.
    double threshold = 0;

    [[nodiscard]] LabelColor of(std::int64_t label) const;
};

/// Fills in what `request` leaves open. A label's listed style wins over the request's style for other
/// labels, which wins over the colour in the file.
LabelLook completeLabels(const LabelsRequest& request, const VolumeHeader& header, int channel,
                         double usualOpacity);

}  // namespace voxcast
