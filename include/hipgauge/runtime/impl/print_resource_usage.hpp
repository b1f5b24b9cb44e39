#pragma once

#include <hipgauge/runtime/detail/usage_switch.hpp>
#include <hipgauge/runtime/print_resource_usage.hpp>

namespace hipgauge {

HIPGAUGE_DETAIL_INLINE void setPrintResourceUsage(bool on) noexcept {
  detail::usageSwitch().store(on);
}

}  // namespace hipgauge
