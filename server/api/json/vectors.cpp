#include "api/json/vectors.h"

#include <glm/matrix.hpp>
#include <nlohmann/json.hpp>

namespace voxcast {

Json listOf(const glm::dvec3& vector) {
    // Adding zero turns the -0 of a flipped axis into 0.
    return {vector.x + 0.0, vector.y + 0.0, vector.z + 0.0};
}

Json listOf(const glm::dvec4& vector) {
    Json list = listOf(glm::dvec3(vector));
    list.push_back(vector.w + 0.0);
    return list;
}

Json rowsOf(const glm::dmat4& matrix) {
    Json rows = Json::array();
    for (int row = 0; row < 4; ++row) rows.push_back(listOf(glm::transpose(matrix)[row]));
    return rows;
}

}  // namespace voxcast
