#include "formats/tiff/calibration.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/io/text.h"
#include "formats/reader/geometry.h"
#include "formats/tiff/imagej_description.h"
#include "formats/tiff/ome_xml.h"
#include "formats/tiff/quantities.h"
#include "formats/tiff/shape_description.h"

namespace voxcast {
namespace {

bool isLength(double value) {
    return std::isfinite(value) && value > 0;
}

bool isMeasured(const Resolution& resolution) {
    constexpr std::array kUsualDotsPerInch = {72, 75, 96, 100, 120, 144, 150, 180, 200, 240, 300, 600};
    if (!isLength(resolution.x) || !isLength(resolution.y)) return false;
    if (resolution.x != resolution.y) return true;
    if (resolution.x == 1) return false;
    const double dots =
        resolution.x *
        (resolution.unitMillimetres > 0 ? kMillimetresPerInch / resolution.unitMillimetres : 1);
    // The comparison has a tolerance, since a resolution stored by the centimetre or the metre is rounded.
    return std::ranges::none_of(kUsualDotsPerInch, [&](int usual) { return std::abs(dots - usual) < 0.05; });
}

/// Sets an axis's spacing from a length in its own unit.
void setSpacing(Calibration& calibration, int axis, double length, const std::string& unit) {
    calibration.spacing[axis] = length;
    if (unit.empty() || standardUnit(unit) == calibration.unit) return;
    const std::optional<double> from = millimetresPer(unit);
    const std::optional<double> to = millimetresPer(calibration.unit);
    if (from && to) {
        calibration.spacing[axis] *= *from / *to;
    } else {
        calibration.warnings.push_back(fmt::format("the unit {} of {} is taken for {}", text::excerpt(unit),
                                                   "xyz"[axis], text::excerpt(calibration.unit)));
    }
}

/// Returns the calibration that the resolution tags give. A value that is usual for screens or printers gives
/// none.
Calibration calibrationOf(const Resolution& resolution) {
    if (!isMeasured(resolution)) return {};
    Calibration calibration{.spacing = 1.0 / glm::dvec3(resolution.x, resolution.y, resolution.x),
                            .depthGuessed = true};
    if (resolution.unitMillimetres > 0) {
        const bool microscopic = calibration.spacing.x * resolution.unitMillimetres < 0.1;
        calibration.unit = microscopic ? "um" : "mm";
        calibration.spacing *= resolution.unitMillimetres * (microscopic ? 1000 : 1);
    }
    return calibration;
}

Calibration calibrationOf(const Resolution& resolution, const ImageJDescription& imageJ) {
    Calibration calibration;
    const std::string unit = text::lower(imageJ.units[0]);
    if (unit.empty() && resolution.unitMillimetres > 0 && isMeasured(resolution)) {
        // ImageJ then takes all lengths to be in the resolution's unit.
        calibration.unit = resolution.unitMillimetres == kMillimetresPerInch ? "inch" : "cm";
    } else if (unit != "pixel" && unit != "pixels") {
        calibration.unit = standardUnit(imageJ.units[0]);
    }
    if (!unit.empty() || resolution.unitMillimetres == 0 || isMeasured(resolution)) {
        if (isLength(resolution.x)) calibration.spacing.x = 1 / resolution.x;
        if (isLength(resolution.y)) setSpacing(calibration, 1, 1 / resolution.y, imageJ.units[1]);
    }
    if (isLength(std::abs(imageJ.spacing))) {
        setSpacing(calibration, 2, std::abs(imageJ.spacing), imageJ.units[2]);
        if (imageJ.spacing < 0)
            calibration.warnings.emplace_back("the sign of its negative spacing is dropped, as in ImageJ");
    } else {
        setSpacing(calibration, 2, 1, imageJ.units[2]);
        calibration.depthGuessed = !calibration.unit.empty() || calibration.spacing.x != 1;
    }
    calibration.origin = 0.0 - imageJ.origin * calibration.spacing;
    calibration.interval = inSeconds(imageJ.interval, imageJ.timeUnit).value_or(0);
    return calibration;
}

Calibration calibrationOf(const Resolution& resolution, std::array<double, 3> sizes,
                          std::array<std::string, 3> units) {
    // A stack that was taken downwards may have a negative step.
    for (double& size : sizes) size = std::abs(size);
    if (const Calibration tags = calibrationOf(resolution);
        !isLength(sizes[0]) && !isLength(sizes[1]) && isLength(sizes[2]) && !tags.unit.empty()) {
        sizes = {tags.spacing.x, tags.spacing.y, sizes[2]};
        units[0] = units[1] = tags.unit;
    }
    const auto given = std::ranges::find_if(sizes, isLength);
    if (given == sizes.end()) return calibrationOf(resolution);
    Calibration calibration{.unit = standardUnit(units[given - sizes.begin()]),
                            .depthGuessed = !isLength(sizes[2])};
    for (int axis = 0; axis < 3; ++axis) {
        if (isLength(sizes[axis])) setSpacing(calibration, axis, sizes[axis], units[axis]);
    }
    if (!isLength(sizes[1])) calibration.spacing.y = calibration.spacing.x;
    if (!isLength(sizes[0]) || !isLength(sizes[1])) {
        calibration.warnings.push_back(
            fmt::format("the size of a pixel is not given in full: {:g} by {:g} is assumed",
                        calibration.spacing.x, calibration.spacing.y));
    }
    return calibration;
}

}  // namespace

Calibration calibrationOf(const Resolution& resolution, const OmeImage& image) {
    Calibration calibration = calibrationOf(resolution, image.physicalSize, image.physicalUnit);
    calibration.times = image.times;
    calibration.interval = image.timeIncrement;
    return calibration;
}

Calibration calibrationOf(const Resolution& resolution, const glm::dvec3& size, const std::string& unit) {
    return calibrationOf(resolution, std::array{size.x, size.y, size.z}, std::array{unit, unit, unit});
}

Calibration calibrationOf(const Source& source, const ImageFile& image) {
    const std::string description = image.description();
    const Resolution resolution = image.resolution();
    if (const auto imageJ = parseImageJDescription(description)) return calibrationOf(resolution, *imageJ);
    if (looksLikeOmeXml(description)) {
        const std::vector<OmeImage> images = parseOmeXml(source, description).images;
        if (!images.empty()) return calibrationOf(resolution, images.front());
    }
    const std::optional<ShapeDescription> array = parseShapeDescription(description);
    if (!array) return calibrationOf(resolution);
    Calibration calibration =
        array->unit.empty() && array->spacing == 0
            ? calibrationOf(resolution)
            : calibrationOf(resolution, ImageJDescription{.spacing = array->spacing, .units = {array->unit}});
    calibration.interval = inSeconds(array->interval, array->timeUnit).value_or(0);
    return calibration;
}

}  // namespace voxcast
