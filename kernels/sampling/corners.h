#pragma once

#include "kernels/sampling/parts.h"
#include "kernels/sampling/smoothing.h"
#include "kernels/sampling/trilinear.h"

// A smooth boundary within one cube, whose eight corners are the centres of neighbouring voxels. A point of
// the cube belongs to the side whose margins weigh most there, so ids never blend.
namespace voxcast::kernels {

/// The corners of a cube, which lie in a SurfaceCell if they are `Stored`, and otherwise one after another.
template <bool Stored>
class Corners {
public:
    VOXCAST_HD explicit Corners(const SurfaceTexel* first) : first_(first) {}

    /// Whether a ray that is in the part `own` can leave it along `line`, from t = 0 to 1. That is seldom
    /// wrong, and much quicker than firstExit().
    [[nodiscard]] VOXCAST_HD bool mayLeave(Part own, const Ray& line) const {
        return outerLeadOf(own).along(line).firstBelow(kSureLoss) > 0 ||
               (own != kNothing && hasOtherSide(own));
    }

    /// Where a ray leaves its part, and for which other. `t` is infinite if it does not.
    struct Exit {
        float t = kInfinity;
        Part into = kNothing;
    };

    [[nodiscard]] VOXCAST_HD Exit firstExit(Part own, const Ray& line) const {
        Exit exit;
        const bool inner = own != kNothing && hasOtherSide(own);
        for (Part rival = kNothing; rival != kNoMore; rival = inner ? sideAfter(rival) : kNoMore) {
            if (rival == own && inner) continue;
            const Cubic lead = (rival == kNothing ? outerLeadOf(own) : innerLeadOf(own, rival)).along(line);
            const float below = lead.firstBelow(kSureLoss);
            if (below == 0) continue;
            if (const float t = lead.fallBefore(below); t < exit.t) exit = {t, rival};
        }
        if (own == kNothing && exit.t < kInfinity) exit.into = strongestAt(line.at(exit.t));
        return exit;
    }

    [[nodiscard]] VOXCAST_HD Part partAt(glm::vec3 point) const {
        return outerLeadOf(kNothing).at(point) < 0 ? strongestAt(point) : kNothing;
    }

    /// Returns a normal in texel coordinates of the surface between two parts. It has any length and sign.
    [[nodiscard]] VOXCAST_HD glm::vec3 normalAt(glm::vec3 point, Part own, Part rival) const {
        const auto blend = [&](const auto& signOf) {
            glm::vec3 normal(0);
            VOXCAST_UNROLL
            for (int i = 0; i < 8; ++i) {
                const glm::vec3 shares = glm::abs(glm::vec3(1 - cornerOf(i)) - point);
                normal += at(i).normal() * (signOf(at(i)) * (shares.x * shares.y * shares.z));
            }
            return normal;
        };
        if (own == kNothing || rival == kNothing)
            return blend([](const SurfaceTexel& texel) { return texel.isNothing() ? 1.0F : -1.0F; });
        return blend([&](const SurfaceTexel& texel) { return texel.innerSign(own, rival); });
    }

private:
    static constexpr Part kNoMore = ~0U;
    /// A lead must be lost by this much, or rounding could send a ray back through the wall that it just
    /// passed.
    static constexpr float kSureLoss = -0.1F;

    [[nodiscard]] VOXCAST_HD SurfaceTexel at(int corner) const {
        return Stored ? first_[SurfaceCell::indexOf(cornerOf(corner))].loaded() : first_[corner];
    }

    [[nodiscard]] VOXCAST_HD bool hasOtherSide(Part side) const {
        Part differences = 0;
        VOXCAST_UNROLL
        for (int i = 0; i < 8; ++i) differences |= at(i).side() ^ side;
        return differences != 0;
    }

    /// Returns the least of the corners' sides that is above `side`, or kNoMore.
    [[nodiscard]] VOXCAST_HD Part sideAfter(Part side) const {
        Part found = kNoMore;
        VOXCAST_UNROLL
        for (int i = 0; i < 8; ++i)
            found = at(i).side() > side && at(i).side() < found ? at(i).side() : found;
        return found;
    }

    /// Returns a field that is above zero on the side of the outer surface where `own` lies. All parts but
    /// nothing count as one here, so that surface has no seams.
    [[nodiscard]] VOXCAST_HD AtCorners outerLeadOf(Part own) const {
        AtCorners lead;
        VOXCAST_UNROLL
        for (int i = 0; i < 8; ++i) lead.values[i] = at(i).outerMargin() * (own == kNothing ? -1.0F : 1.0F);
        return lead;
    }

    /// Returns a field that is above zero on the side of `own`, and below zero on that of `rival`.
    [[nodiscard]] VOXCAST_HD AtCorners innerLeadOf(Part own, Part rival) const {
        AtCorners lead;
        VOXCAST_UNROLL
        for (int i = 0; i < 8; ++i) lead.values[i] = at(i).innerMargin() * at(i).innerSign(own, rival);
        return lead;
    }

    /// Returns the part that leads at a point, among all but nothing.
    [[nodiscard]] VOXCAST_HD Part strongestAt(glm::vec3 point) const {
        if (!hasOtherSide(at(0).side())) return at(0).side();
        Part best = sideAfter(kNothing);
        for (Part rival = sideAfter(best); rival != kNoMore; rival = sideAfter(rival)) {
            if (innerLeadOf(best, rival).at(point) < 0) best = rival;
        }
        return best;
    }

    const SurfaceTexel* first_;
};

/// Whether the cube that starts at `voxel` is mixed, where no surface is stored.
template <typename Sampler>
VOXCAST_HD bool isMixedCube(const Boundary& boundary, glm::ivec3 voxel) {
    const Part first = partOf<Sampler>(boundary, voxel);
    VOXCAST_KEEP_LOOP
    for (int i = 1; i < 8; ++i) {
        if (partOf<Sampler>(boundary, voxel + cornerOf(i)) != first) return true;
    }
    return false;
}

/// Works out the corners of the cube that starts at `voxel`, where no surface is stored.
template <typename Sampler>
VOXCAST_OUTLINED void smoothCorners(const Boundary& boundary, glm::ivec3 voxel, SurfaceTexel* corners) {
    VOXCAST_KEEP_LOOP
    for (int first = 0; first < 8; first += 2) {
        const glm::ivec3 start = voxel + cornerOf(first);
        smoothRow<2>(
            [&](int x, int y, int z) { return partOf<Sampler>(boundary, start + glm::ivec3(x, y, z)); },
            corners + first);
    }
}

}  // namespace voxcast::kernels
