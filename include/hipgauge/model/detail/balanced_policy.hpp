#pragma once

#include <cstdint>
#include <hipgauge/model/detail/launch_space.hpp>
#include <hipgauge/model/launch_config.hpp>

namespace hipgauge::detail {

constexpr LaunchConfig balancedLaunch(const LaunchSpace& space) noexcept {
  const int threads =
      space.requiredThreads() != 0 ? space.requiredThreads() : space.roundToAllowed(256);
  return space.launch(space.shape(threads, space.waveSize()), space.residentBlocks(threads),
                      space.strides() ? LaunchReason::resident : LaunchReason::threadPerItem);
}

}  // namespace hipgauge::detail
