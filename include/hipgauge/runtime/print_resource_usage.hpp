#pragma once

#include <atomic>
#include <cstdlib>
#include <string_view>

namespace hipgauge {
namespace detail {

inline std::atomic<bool>& usageSwitch() noexcept {
  static std::atomic<bool> on = [] {
    const char* setting = std::getenv("HIPGAUGE_PRINT_RESOURCE_USAGE");
    const std::string_view value = setting != nullptr ? setting : "";
    return !(value.empty() || value == "0" || value == "false" || value == "off" ||
             value == "FALSE" || value == "OFF");
  }();
  return on;
}

}  // namespace detail

/// Turns on or off a diagnostic for the whole process: at its first launch, each kernel's resources
/// and occupancy are printed to stderr. The kernel still runs. It starts out on if the environment
/// has `HIPGAUGE_PRINT_RESOURCE_USAGE=1`.
inline void setPrintResourceUsage(bool on) noexcept { detail::usageSwitch().store(on); }

}  // namespace hipgauge
