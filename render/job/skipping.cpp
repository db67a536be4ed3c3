#include "render/job/skipping.h"

#include <cmath>

namespace voxcast {
namespace {

/// A projection's ladder has from half this many rungs to this many.
constexpr double kMostRungs = 8;

/// Returns the values that are at least `least`, after they are multiplied by `sense`.
kernels::VisibleValues valuesFrom(float least, float sense) {
    using kernels::kInfinity;
    return {.ranges = {sense > 0 ? kernels::ValueRange{least, kInfinity}
                                 : kernels::ValueRange{-kInfinity, -least}},
            .count = 1};
}

/// Returns the values on one side of a layer's isosurface: inside it if `side` is 1, and outside if it is -1.
kernels::VisibleValues valuesOnSide(const kernels::Layer& layer, float side) {
    const float sense = layer.sense * side;
    return valuesFrom(layer.isovalue * sense - std::abs(layer.isovalue) * 1e-6F, sense);
}

/// Returns the values, times the layer's sense, between which its table's entries differ.
kernels::ValueRange spanOfTable(const kernels::Layer& layer) {
    const kernels::TransferTable& table = layer.transfer;
    const auto valueAt = [&](float position) {
        const float key =
            table.origin + position / table.fractionPerKey / static_cast<float>(table.intervals);
        return layer.logarithmic ? kernels::valueOfLogarithmicKey(key) : key;
    };
    const float low = valueAt(0.25F);
    const float high = valueAt(static_cast<float>(table.intervals) - 0.25F);
    return layer.sense > 0 ? kernels::ValueRange{low, high} : kernels::ValueRange{-high, -low};
}

}  // namespace

std::optional<kernels::VisibleValues> valuesThatMatter(const kernels::Layer& layer, kernels::Method method,
                                                       const kernels::VisibleValues& visible) {
    using enum kernels::Method;
    if (method == Composite) return visible;
    if (method == Isosurface) return valuesOnSide(layer, 1);
    if (method != Extreme || layer.transfer.intervals == 0) return std::nullopt;
    return valuesFrom(spanOfTable(layer).low, layer.sense);
}

LadderPlan planLadder(const kernels::Layer& layer, kernels::Method method) {
    if (method == kernels::Method::Isosurface) return {.rungs = {valuesOnSide(layer, -1)}};
    if (method != kernels::Method::Extreme || layer.transfer.intervals == 0) return {};
    // The rungs are multiples of a power of two. Rays can then tell them exactly, and they stay the same
    // through most small changes of the window.
    const kernels::ValueRange span = spanOfTable(layer);
    const double spacing = std::exp2(std::ceil(std::log2((double{span.high} - span.low) / kMostRungs)));
    const double first = std::floor(span.low / spacing) + 1;
    const double last = std::floor(span.high / spacing);
    if (!(std::abs(first) < 1 << 22)) return {};
    LadderPlan plan{{.firstRung = static_cast<float>(first),
                     .lastRung = static_cast<float>(last),
                     .rungsPerValue = static_cast<float>(1 / spacing)}};
    for (auto rung = static_cast<int>(first); rung <= last; ++rung)
        plan.rungs.push_back(valuesFrom(static_cast<float>(rung * spacing), layer.sense));
    return plan;
}

}  // namespace voxcast
