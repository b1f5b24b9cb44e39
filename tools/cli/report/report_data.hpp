#pragma once

#include <optional>
#include <string>

#include "input/kernel_query.hpp"
#include "trace/traced_launch.hpp"

// Every figure and sentence of the report, as the JSON that types.d.ts describes. It has no '<',
// so it is safe inside a script element.
namespace hipgauge::cli {

/// Kernels that spill come first, then those with the lowest occupancy.
std::string reportData(const Subjects& subjects, std::optional<Dim3> block,
                       std::size_t dynamicShared);

/// The most time comes first.
std::string reportData(const Trace& trace);

}  // namespace hipgauge::cli
