#pragma once

#include <hipgauge/detail/launch_text.hpp>
#include <hipgauge/detail/occupancy_text.hpp>
#include <hipgauge/model.hpp>
#include <string>

namespace hipgauge {

/// What `selectLaunch()` chooses and why, or why there is no launch, in one line:
///
///     608 blocks of 1,024 threads, 100% occupancy: few large blocks, because each has a fixed cost
[[nodiscard]] inline std::string explainLaunch(const DeviceSpec& device,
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
