#include "render/look/sketch.h"

#include <algorithm>
#include <numeric>

#include <glm/common.hpp>
#include <glm/vector_relational.hpp>

#include "render/look/quantiles.h"

namespace voxcast {
namespace {

/// This share of the content may lie beyond each side of its outline.
constexpr double kStrayShare = 0.001;

struct WeightedPoint {
    glm::ivec3 index;
    double weight;
};

/// Returns the first and the last index along an axis, without the stray points at each end.
std::pair<int, int> bulkAlong(int axis, std::span<const WeightedPoint> points, std::int64_t count) {
    std::vector<double> upTo(count);
    for (const WeightedPoint& point : points) upTo[point.index[axis]] += point.weight;
    std::partial_sum(upTo.begin(), upTo.end(), upTo.begin());
    const auto indexAt = [&](double share) {
        return static_cast<int>(std::ranges::lower_bound(upTo, share * upTo.back()) - upTo.begin());
    };
    return {indexAt(kStrayShare), indexAt(1 - kStrayShare)};
}

}  // namespace

Sketch::Sketch(const Lattice& lattice, std::span<const double> sorted) : grid_(lattice.grid()) {
    std::vector<double> distinct;
    std::ranges::unique_copy(sorted, std::back_inserter(distinct));
    values_ = Quantiles(distinct).values();
    indices_.reserve(lattice.points().size());
    for (const Lattice::Point& point : lattice.points()) {
        auto nearest = std::ranges::lower_bound(values_, point.value);
        if (std::isnan(point.value)) {
            nearest = values_.end();
        } else if (*nearest > point.value && point.value - nearest[-1] < *nearest - point.value) {
            --nearest;
        }
        indices_.push_back(static_cast<std::uint16_t>(nearest - values_.begin()));
    }
}

std::vector<glm::dvec3> Sketch::outline(const glm::dmat4& placement, const Weight& weightOf,
                                        const Keeps& keeps) const {
    std::vector<double> weights(values_.size() + 1);
    std::ranges::transform(values_, weights.begin(), weightOf);
    const glm::ivec3 size(grid_.size[0], grid_.size[1], grid_.size[2]);
    const auto placed = [toWorld = placement * grid_.indexToWorld](const glm::dvec3& index) {
        return glm::dvec3(toWorld * glm::dvec4(index, 1));
    };
    std::vector<WeightedPoint> content;
    for (int i = 0; i < std::ssize(indices_); ++i) {
        if (weights[indices_[i]] == 0) continue;
        const glm::ivec3 index(i % size.x, i / size.x % size.y, i / size.x / size.y);
        if (keeps(placed(index))) content.push_back({index, weights[indices_[i]]});
    }
    if (content.empty()) return {};

    glm::ivec3 low;
    glm::ivec3 high;
    for (int axis = 0; axis < 3; ++axis)
        std::tie(low[axis], high[axis]) = bulkAlong(axis, content, size[axis]);
    std::erase_if(content, [&](const WeightedPoint& point) {
        return glm::clamp(point.index, low, high) != point.index;
    });

    // Only the two ends of a row can lie on the outline. The true edge is somewhere before the next point, so
    // each end moves that far outwards.
    const glm::dvec3 middle = glm::dvec3(low + high) / 2.0;
    const auto startsRow = [&](std::size_t i) {
        return i == 0 || i == content.size() || content[i].index.y != content[i - 1].index.y ||
               content[i].index.z != content[i - 1].index.z;
    };
    std::vector<glm::dvec3> outline;
    for (std::size_t i = 0; i < content.size(); ++i) {
        if (!startsRow(i) && !startsRow(i + 1)) continue;
        const glm::dvec3 index(content[i].index);
        for (const double tie : {-0.25, 0.25}) {
            outline.push_back(placed(glm::clamp(index + glm::sign(index - middle + tie), glm::dvec3(-0.5),
                                                glm::dvec3(size) - 0.5)));
        }
    }
    return outline;
}

}  // namespace voxcast
