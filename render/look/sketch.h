#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "render/volume/lattice.h"

namespace voxcast {

/// A coarse copy of one channel, which is small enough to keep for every channel that was shown.
class Sketch {
public:
    /// Gives the weight, from 0 to 1, with which a physical value counts as content.
    using Weight = std::function<double(double value)>;
    using Keeps = std::function<bool(const glm::dvec3& point)>;

    Sketch() = default;
    /// `sorted` has the lattice's values in ascending order, without NaN.
    Sketch(const Lattice& lattice, std::span<const double> sorted);

    /// Returns points that surround the content which `keeps` accepts, or none if there is none. A few stray
    /// specks are left outside. `placement` maps the volume's own world to that of the points.
    [[nodiscard]] std::vector<glm::dvec3> outline(const glm::dmat4& placement, const Weight& weightOf,
                                                  const Keeps& keeps) const;

    [[nodiscard]] std::size_t bytes() const { return indices_.size() * sizeof(std::uint16_t); }

private:
    Level grid_;
    std::vector<double> values_;
    /// Each point's nearest entry of `values_`, or the index past its end where there is no data.
    std::vector<std::uint16_t> indices_;
};

}  // namespace voxcast
