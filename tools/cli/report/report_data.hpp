#pragma once

#include <optional>
#include <string>

#include "input/kernel_query.hpp"

namespace hipgauge::cli {

/// Every figure and sentence of the report, as the JSON that types.d.ts describes. It has no '<',
/// so it is safe inside a script element.
std::string reportData(const Subjects& subjects, std::optional<int> block,
                       std::size_t dynamicShared);

}  // namespace hipgauge::cli
