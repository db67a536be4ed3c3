#pragma once

#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include "api/json/json.h"

namespace voxcast {

Json listOf(const glm::dvec3& vector);
Json listOf(const glm::dvec4& vector);
/// Returns a list of four rows, although glm stores columns.
Json rowsOf(const glm::dmat4& matrix);

}  // namespace voxcast
