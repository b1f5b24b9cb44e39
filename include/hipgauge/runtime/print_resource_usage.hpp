#pragma once

#include <hipgauge/detail/config.hpp>

namespace hipgauge {

/// Turns on or off a diagnostic for the whole process: at its first launch, each kernel's resources
/// and occupancy are printed to stderr. The kernel still runs. It starts out on if the environment
/// has `HIPGAUGE_PRINT_RESOURCE_USAGE=1`.
void setPrintResourceUsage(bool on) noexcept;

}  // namespace hipgauge

#if HIPGAUGE_DETAIL_WITH_BODIES
#include <hipgauge/runtime/impl/print_resource_usage.hpp>
#endif
