#pragma once

#include <string>

#include "api/json/field.h"
#include "render/view/view.h"

// Readers for the small values that a view is made of.
namespace voxcast {

std::string readId(const Field& field);
int readIndex(const Field& field);
glm::dvec3 readPoint(const Field& field);
/// A direction may have any length but zero.
glm::dvec3 readDirection(const Field& field);
glm::dvec3 readColor(const Field& field);
glm::dmat4 readMatrix(const Field& field);

}  // namespace voxcast
