#include "render/look/styles.h"

#include <algorithm>
#include <cmath>

#include "render/look/data_kind.h"

namespace voxcast {
namespace {

/// Matter that fills more of the volume than this would look like a box.
constexpr double kMostFilled = 0.6;

/// Starts a little below the threshold, since the edge of matter is blurred.
Window solidRamp(const ValueSummary& values) {
    const double foot = std::lerp(values.window.low, values.threshold, 0.8);
    const double raised = values.sample.at(1 - kMostFilled / 2);
    const bool isBox = values.sample.shareAbove(foot) > kMostFilled && raised < values.sample.at(0.95);
    return {isBox ? raised : foot, values.bright};
}

/// Whether a map has had its small values set to zero, so that all the others must show.
bool isThresholded(const ValueSummary& values) {
    return values.magnitudes.at(0) > 0.15 * values.magnitudes.at(0.999);
}

/// The top lies between the brightest organs and the very brightest spot, which may be a lesion or the
/// bladder.
Window uptakeRamp(const ValueSummary& values) {
    const double floor = floorOf(values);
    const double typical = typicalMatter(values);
    const double top = floor + std::sqrt(std::max(0.0, values.sample.above(typical, 0.99) - floor) *
                                         (values.window.high - floor));
    // Halfway from the floor to the least value is where such a map's voxels end.
    const bool isCut = floor == 0 && isThresholded(values);
    return {isCut ? values.magnitudes.at(0) / 2 : std::min(typical, std::midpoint(floor, top)), top};
}

Window signedRamp(const ValueSummary& values) {
    const Quantiles& magnitudes = values.magnitudes;
    return {isThresholded(values) ? 0.95 * magnitudes.at(0) : magnitudes.at(0.9), magnitudes.at(0.999)};
}

/// Returns the ramp over the tail of the values that holds the features, leaving this share of them clear.
Window tailRamp(const ValueSummary& values, double clearShare) {
    const Quantiles& sample = values.sample;
    return hasDarkFeatures(values) ? Window{sample.at(1 - clearShare), sample.at(0.002)}
                                   : Window{sample.at(clearShare), sample.at(0.998)};
}

Window fieldRamp(const ValueSummary& values) {
    const Window ramp = tailRamp(values, 0.65);
    // Where the background takes up more than that, the ramp keeps clear of its noise.
    return {ramp.at(0.03), ramp.high};
}

Window densityRamp(const ValueSummary& values) {
    Window ramp = tailRamp(values, 0.88);
    if (ramp.span() > 0 && values.threshold < ramp.high) ramp.low = std::max(ramp.low, values.threshold);
    return ramp;
}

Window linearRamp(DataKind kind, const ValueSummary& values) {
    const double water = values.water.value_or(0);
    switch (kind) {
        case DataKind::Ct: return {water + 150, water + 900};
        case DataKind::Pet: return uptakeRamp(values);
        case DataKind::Dose: return {values.window.at(0.1), values.window.high};
        case DataKind::Signed: return signedRamp(values);
        case DataKind::Micrograph: return {values.sample.at(0.2), values.sample.at(0.002)};
        case DataKind::Density: return densityRamp(values);
        case DataKind::Field: return fieldRamp(values);
        default: return solidRamp(values);
    }
}

}  // namespace

const Style& styleOf(DataKind kind) {
    static const Style kTissue{
        .opacity = {{0, 0}, {0.35, 0.6}, {1, 0.95}},
        .color = {{0, {0.76, 0.5, 0.38}}, {0.35, {0.93, 0.82, 0.68}}, {1, {1, 0.98, 0.93}}}};
    static const Style kUptake{
        .opacity = {{0.06, 0}, {0.2, 0.012}, {0.55, 0.08}, {1, 0.7}},
        .color = {
            {0, {0.55, 0.1, 0.5}}, {0.25, {0.95, 0.22, 0.15}}, {0.6, {1, 0.65, 0.05}}, {1, {1, 1, 0.6}}}};
    static const Style kDose{.opacity = {{0, 0}, {0.15, 0.01}, {0.55, 0.03}, {0.8, 0.15}, {1, 0.7}},
                             .color = {{0, {0.15, 0.3, 1}},
                                       {0.3, {0.1, 0.8, 0.9}},
                                       {0.5, {0.3, 0.9, 0.3}},
                                       {0.7, {1, 0.9, 0.15}},
                                       {0.9, {1, 0.2, 0.1}}}};
    static const Style kSigned{
        .opacity = {{0, 0}, {0.08, 0.25}, {0.5, 0.7}, {1, 0.95}},
        .color = {{0, {0.9, 0.15, 0.1}}, {0.4, {1, 0.6, 0.1}}, {1, {1, 1, 0.45}}},
        .negativeColor = {{0, {0.15, 0.3, 0.95}}, {0.4, {0.15, 0.7, 1}}, {1, {0.6, 1, 1}}}};
    static const Style kFluorescence{
        .opacity = {{0, 0}, {1, 0.45}},
        .color = {{0, {0.1, 0.65, 0.5}}, {0.5, {0.35, 0.95, 0.55}}, {1, {0.85, 1, 0.8}}}};
    static const Style kMicrograph{.opacity = {{0, 0}, {0.4, 0.25}, {1, 0.95}},
                                   .color = {{0, {0.62, 0.66, 0.72}}, {1, {1, 1, 1}}}};
    static const Style kDensity{
        .opacity = {{0, 0}, {0.1, 0.85}, {1, 1}},
        .color = {{0, {0.36, 0.66, 0.92}}, {0.5, {0.62, 0.85, 0.98}}, {1, {0.95, 0.98, 1}}}};
    static const Style kMetal{.opacity = {{0, 0}, {0.25, 1}},
                              .color = {{0, {0.62, 0.68, 0.76}}, {1, {0.82, 0.86, 0.92}}}};
    static const Style kField{.opacity = {{0, 0}, {0.15, 0.03}, {0.5, 0.22}, {1, 0.9}},
                              .color = {{0, {0.45, 0.3, 0.95}},
                                        {0.25, {0.2, 0.7, 1}},
                                        {0.5, {0.3, 0.98, 0.72}},
                                        {0.75, {0.8, 1, 0.35}},
                                        {1, {1, 0.92, 0.3}}}};
    switch (kind) {
        case DataKind::Pet: return kUptake;
        case DataKind::Dose: return kDose;
        case DataKind::Signed: return kSigned;
        case DataKind::Fluorescence: return kFluorescence;
        case DataKind::Micrograph: return kMicrograph;
        case DataKind::Density: return kDensity;
        case DataKind::Industrial: return kMetal;
        case DataKind::Field: return kField;
        default: return kTissue;
    }
}

const Style& glassStyleOf(DataKind kind) {
    constexpr glm::dvec3 kVeil(0.7, 0.82, 0.98);
    // The skin lies from -700 to -200 HU, which is below the foot of a CT's ramp.
    static const Style kSkinAndBone{
        .opacity = {{-1.13, 0}, {-0.8, 0.1}, {-0.47, 0}, {0, 0}, {0.2, 0.16}, {1, 0.08}},
        .color = {{-0.47, kVeil}, {0, {0.92, 0.9, 0.85}}}};
    static const Style kShell{.opacity = {{0, 0}, {0.12, 0.07}, {0.3, 0.003}},
                              .color = {{0, kVeil}, {1, {0.9, 0.92, 0.95}}}};
    return kind == DataKind::Ct ? kSkinAndBone : kShell;
}

Window rampOf(DataKind kind, Scale scale, const ValueSummary& values) {
    const Window ramp = scale == Scale::Log
                            ? Window{values.sample.above(0, 0.6), values.sample.above(0, 0.999), scale}
                            : linearRamp(kind, values);
    if (ramp.span() != 0 && (scale == Scale::Linear || ramp.low > 0)) return ramp;
    // The lattice has missed all that differs from the background.
    if (scale == Scale::Log && values.positive) return {values.positive->low, values.positive->high, scale};
    if (kind != DataKind::Signed) return solidRamp(values);
    const double reach = std::max(-values.window.low, values.window.high);
    return {reach / 4, reach};
}

}  // namespace voxcast
