#pragma once

#include <hipgauge/detail/config.hpp>
#include <hipgauge/detail/launch_text.hpp>
#include <hipgauge/detail/occupancy_text.hpp>
#include <hipgauge/explain_launch.hpp>

HIPGAUGE_DETAIL_BEGIN_SELDOM_RUN

namespace hipgauge {

HIPGAUGE_DETAIL_INLINE std::string explainLaunch(const DeviceSpec& device,
                                                 const KernelAttributes& kernel, const Work& work) {
  const LaunchConfig config = selectLaunch(device, kernel, work);
  if (!config.ok())
    return "no launch: " + detail::noLaunchText(device, kernel, work, config.reason);
  const Occupancy resident = occupancy(
      device, kernel, static_cast<std::int64_t>(config.block.volume()), config.dynamicSharedBytes);
  return detail::configText(config) + ", " + detail::percentText(resident.fraction) +
         " occupancy: " + detail::reasonText(config.reason);
}

}  // namespace hipgauge

HIPGAUGE_DETAIL_END_SELDOM_RUN
