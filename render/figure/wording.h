#pragma once

#include <string>

#include "render/volume/volume_reader.h"

// Numbers, lengths, times and directions as a figure writes them.
namespace voxcast::wording {

/// Writes a number with a fixed count of decimals, and a true minus sign.
std::string fixed(double value, int decimals);

/// Writes a number to at most so many significant digits, with a power of ten if it is very large or small.
std::string number(double value, int digits = 4);

/// Writes 10 with a raised exponent.
std::string powerOfTen(int exponent);

/// Writes a length of the volume's world as the viewer does, as in "12.0 mm". One that would have many zeros
/// in the volume's own unit is given in a better one.
std::string distance(double length, const VolumeHeader& world);

/// As distance(), but without the decimals that a round length does not need.
std::string roundDistance(double length, const VolumeHeader& world);

/// Writes a time point's time, in the same unit and to the same decimals for the whole series. If the file
/// gives no times, it writes the point's number, which counts from 1 as in the viewer.
std::string time(const VolumeHeader& series, int point);

/// Returns the letter for one end of a patient's axis.
char patientLetter(int axis, bool positive);

/// Says where a unit vector points in a patient, as "L" or "AS".
std::string patientDirection(const glm::dvec3& direction);

}  // namespace voxcast::wording
