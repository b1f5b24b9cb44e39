#pragma once

#include <vector>

#include "sweep/sweep.hpp"

namespace hipgauge::cli {

/// Each instance's resources, the failures by cause, and the counts for each subdirectory.
void printSweep(const std::vector<InstanceResult>& results, const Limits& limits);

void printSweepJson(const std::vector<InstanceResult>& results);

}  // namespace hipgauge::cli
