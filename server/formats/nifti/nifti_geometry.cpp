#include "formats/nifti/nifti_geometry.h"

#include <algorithm>
#include <cmath>

#include <glm/geometric.hpp>

#include "formats/reader/geometry.h"

namespace voxcast {
namespace {

/// The tolerance is a fraction of a voxel, and is well above the rounding of a quaternion stored in floats.
constexpr double kTolerance = 0.01;

/// Scales the axes of `matrix` by pixdim, as far as that is usable.
glm::dmat4 withPixdim(glm::dmat4 matrix, const NiftiHeader& nifti) {
    for (int axis = 0; axis < 3; ++axis) {
        if (std::isnormal(nifti.pixdim[axis])) matrix[axis] *= std::abs(nifti.pixdim[axis]);
    }
    return matrix;
}

void warnOfBadPixdim(const NiftiHeader& nifti, std::vector<std::string>& warnings) {
    for (int axis = 0; axis < 3; ++axis) {
        const double spacing = nifti.pixdim[axis];
        if (nifti.sizes[axis] == 1 || (std::isnormal(spacing) && spacing > 0)) continue;
        warnings.push_back(fmt::format("pixdim along {} is {:g}: {:g} is used", "xyz"[axis], spacing,
                                       std::isnormal(spacing) ? -spacing : 1));
    }
}

bool agree(const glm::dmat4& sform, const glm::dmat4& qform) {
    for (int column = 0; column < 4; ++column) {
        const double voxel = glm::length(sform[std::min(column, 2)]);
        if (glm::length(sform[column] - qform[column]) > kTolerance * voxel) return false;
    }
    return true;
}

bool matchesPixdim(const glm::dmat4& sform, const NiftiHeader& nifti) {
    for (int axis = 0; axis < 3; ++axis) {
        const double spacing = glm::length(sform[axis]);
        const bool close = std::abs(spacing - std::abs(nifti.pixdim[axis])) <= kTolerance * spacing;
        if (nifti.sizes[axis] > 1 && !close) return false;
    }
    return true;
}

/// Places an Analyze volume as SPM and NiBabel do, with x running from right to left.
glm::dmat4 analyzeMatrix(const NiftiHeader& nifti) {
    bool plausible = nifti.originVoxel != std::array<std::int16_t, 3>{};
    for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t origin = nifti.originVoxel[axis];
        plausible = plausible && origin > -nifti.sizes[axis] && origin < 2 * nifti.sizes[axis];
    }
    glm::dmat4 matrix = withPixdim(glm::dmat4(1), nifti);
    matrix[0][0] = -matrix[0][0];
    for (int axis = 0; axis < 3; ++axis) {
        const double centre = (static_cast<double>(nifti.sizes[axis]) - 1) / 2;
        matrix[3][axis] = -matrix[axis][axis] * (plausible ? nifti.originVoxel[axis] - 1 : centre);
    }
    return matrix;
}

glm::dmat4 indexToRas(const NiftiHeader& nifti, std::vector<std::string>& warnings) {
    std::optional<glm::dmat4> qform;
    if (nifti.unitQform) qform = withPixdim(*nifti.unitQform, nifti);

    if (nifti.sform) {
        const bool flatImage = nifti.sizes[2] == 1 && (*nifti.sform)[2] == glm::dvec4(0);
        const glm::dmat4 sform = flatImage ? withMissingAxes(*nifti.sform, 2) : *nifti.sform;
        if (spansSpace(sform)) {
            if (qform && !agree(sform, *qform)) {
                warnings.emplace_back("the sform and the qform disagree: the sform is used");
            } else if (!matchesPixdim(sform, nifti)) {
                warnings.emplace_back("the sform and pixdim disagree: the sform is used");
            }
            return sform;
        }
        warnings.emplace_back("the sform is singular or not finite, and is ignored");
    }
    warnOfBadPixdim(nifti, warnings);
    if (qform && spansSpace(*qform)) return *qform;
    if (nifti.analyze) return analyzeMatrix(nifti);
    warnings.emplace_back(
        "there is no usable sform or qform: pixdim is used, and left and right may be swapped");
    return withPixdim(glm::dmat4(1), nifti);
}

}  // namespace

glm::dmat4 niftiIndexToWorld(const NiftiHeader& nifti, const std::optional<SpmMatrix>& spm,
                             std::vector<std::string>& warnings) {
    const glm::dvec3 rasToLps(-1, -1, 1);
    if (nifti.analyze && !(spm && spm->handed))
        warnings.emplace_back("Analyze records no orientation: left and right may be swapped");
    if (spm) return withWorldScaled(spm->indexToRas, rasToLps);
    return withWorldScaled(indexToRas(nifti, warnings), rasToLps * millimetresPer(nifti.unit).value_or(1));
}

}  // namespace voxcast
