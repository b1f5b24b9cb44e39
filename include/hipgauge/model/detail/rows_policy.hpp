#pragma once

#include <cstdint>
#include <hipgauge/model/detail/arithmetic.hpp>
#include <hipgauge/model/detail/launch_space.hpp>
#include <hipgauge/model/launch_config.hpp>

namespace hipgauge::detail {

/// The default rules for `Work::rows()`. Not `ok()` if none of the usual blocks will do.
constexpr LaunchConfig rowsLaunch(const LaunchSpace& space) noexcept {
  constexpr std::uint64_t itemsPerThread = 8;
  const std::uint64_t width = space.work().width;
  LaunchConfig config = LaunchSpace::none(LaunchReason::doesNotFit);
  for (int size = space.waveSize(); size <= maxBlockThreads; size *= 2) {
    const int threads = space.roundToWaves(size);
    const LaunchConfig larger =
        space.launch(space.shape(threads, threads), allBlocks, LaunchReason::rows);
    if (!larger.ok()) continue;
    config = larger;
    if (static_cast<std::uint64_t>(threads) * itemsPerThread >= width) break;
  }
  return config;
}

}  // namespace hipgauge::detail
