#pragma once

#include <atomic>
#include <cstdlib>
#include <string_view>

namespace hipgauge::detail {

[[gnu::cold]] inline bool environmentSwitch(const char* name, bool unlessSet) noexcept {
  const char* setting = std::getenv(name);
  const std::string_view value = setting != nullptr ? setting : "";
  if (value.empty()) return unlessSet;
  return value != "0" && value != "false" && value != "off" && value != "FALSE" && value != "OFF";
}

inline std::atomic<bool>& usageSwitch() noexcept {
  static std::atomic<bool> on = environmentSwitch("HIPGAUGE_PRINT_RESOURCE_USAGE", false);
  return on;
}

inline bool adaptiveSwitch() noexcept {
  static const bool on = environmentSwitch("HIPGAUGE_ADAPTIVE", true);
  return on;
}

}  // namespace hipgauge::detail
