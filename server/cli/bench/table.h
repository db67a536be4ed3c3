#pragma once

#include "api/json/json.h"

namespace voxcast::bench {

/// Prints a report for people.
void printTable(const Json& report);

}  // namespace voxcast::bench
