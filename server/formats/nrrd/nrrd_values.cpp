#include "formats/nrrd/nrrd_values.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <glm/geometric.hpp>

#include "formats/io/data_files.h"
#include "formats/io/text.h"

namespace voxcast {
namespace {

/// Undoes a quantisation as Teem's `unu unquantize` does. The type's values divide the old range into equal
/// bins, and each stands for the middle of its bin.
void unquantise(const NrrdHeader& nrrd, ScalarType type, VolumeHeader& header) {
    if (nrrd.field("old min").empty() || nrrd.field("old max").empty()) return;
    const double low = nrrd.number("old min", nrrd.field("old min"));
    const double high = nrrd.number("old max", nrrd.field("old max"));
    visitScalarType(type, [&]<typename Value>(Value) {
        const double slope = std::ldexp(high - low, -8 * static_cast<int>(sizeof(Value)));
        const double intercept = low + slope * (0.5 - static_cast<double>(std::numeric_limits<Value>::min()));
        if (!std::is_integral_v<Value> || !std::isnormal(slope) || !std::isfinite(intercept)) return;
        header.slope = slope;
        header.intercept = intercept;
    });
}

/// Names the channels of a diffusion scan by NA-MIC's convention, in which the longest gradient has the
/// stated b-value. They are separate images of one head, so only the first is shown unasked.
std::vector<ChannelLabel> diffusionLabels(const NrrdHeader& nrrd, std::int64_t channels) {
    const std::optional<double> nominal = text::parse<double>(nrrd.annotation("DWMRI_b-value"));
    if (!nominal || channels < 2 || channels > kMostChannels) return {};
    std::vector<glm::dvec3> gradients;
    double longest = 0;
    for (std::int64_t channel = 0; channel < channels; ++channel) {
        const auto parts =
            text::parseList<double>(nrrd.annotation(fmt::format("DWMRI_gradient_{:04}", channel)));
        // A repeated gradient is stated once.
        const bool repeats = parts && parts->empty() && channel > 0;
        if (!repeats && (!parts || parts->size() != 3)) return {};
        gradients.push_back(repeats ? gradients.back()
                                    : glm::dvec3(parts->at(0), parts->at(1), parts->at(2)));
        longest = std::max(longest, glm::length(gradients.back()));
    }
    std::vector<ChannelLabel> labels;
    for (const glm::dvec3& gradient : gradients) {
        const double share = longest > 0 ? glm::length(gradient) / longest : 0;
        labels.push_back({.name = fmt::format("{}: b={:.0f}", labels.size(), *nominal * share * share),
                          .color = glm::dvec3(1),
                          .hidden = !labels.empty()});
    }
    return labels;
}

}  // namespace

void readNrrdValues(const NrrdHeader& nrrd, const VoxelBlock& block, VolumeHeader& header) {
    if (header.labelMap) return;
    unquantise(nrrd, block.type, header);
    if (nrrd.field("sample units") != "\"\"") header.valueUnit = unquotedName(nrrd.field("sample units"));
    if (header.channelLabels.empty())
        header.channelLabels = diffusionLabels(nrrd, countAlong(block.axes, AxisRole::Channel));
}

}  // namespace voxcast
