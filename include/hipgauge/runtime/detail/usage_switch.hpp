#pragma once

#include <atomic>
#include <cstdlib>
#include <string_view>

namespace hipgauge::detail {

inline std::atomic<bool>& usageSwitch() noexcept {
  static std::atomic<bool> on = [] {
    const char* setting = std::getenv("HIPGAUGE_PRINT_RESOURCE_USAGE");
    const std::string_view value = setting != nullptr ? setting : "";
    return !(value.empty() || value == "0" || value == "false" || value == "off" ||
             value == "FALSE" || value == "OFF");
  }();
  return on;
}

}  // namespace hipgauge::detail
