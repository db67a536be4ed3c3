#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// These functions make VolumeHeader::times. Each gives no times where it cannot give them all.
namespace voxcast::time_axis {

/// Returns the seconds in a unit of any spelling, or nothing if it is no unit of time.
std::optional<double> secondsIn(std::string_view unit);

/// Returns `values`, which are in `unit`, in seconds.
std::vector<double> inSeconds(std::vector<double> values, std::string_view unit);

/// Returns `count` times that lie `step` apart. `start` and `step` are in `unit`.
std::vector<double> evenly(double start, double step, std::int64_t count, std::string_view unit);

/// Returns the times after the first, for values from a clock that started long before the recording.
std::vector<double> sinceFirst(std::vector<double> values);

/// Returns the times of `count` frames as the PLUS toolkit records them, in MetaImage and NRRD alike. `field`
/// gives the text of a header's field.
std::vector<double> ofPlusFrames(std::int64_t count,
                                 const std::function<std::string_view(const std::string& name)>& field);

}  // namespace voxcast::time_axis
