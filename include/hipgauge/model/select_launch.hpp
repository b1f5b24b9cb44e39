#pragma once

#include <hipgauge/model/attributes.hpp>
#include <hipgauge/model/detail/balanced_policy.hpp>
#include <hipgauge/model/detail/launch_space.hpp>
#include <hipgauge/model/devices.hpp>
#include <hipgauge/model/launch_config.hpp>
#include <hipgauge/model/work.hpp>

namespace hipgauge {
namespace detail {

/// The block with the most resident threads, and one wave of such blocks. The two named policies
/// differ only in which block wins a tie.
constexpr LaunchConfig fullestLaunch(const LaunchSpace& space, bool largest) noexcept {
  int best = space.requiredThreads();
  int bestThreads = 0;
  for (int size = roundUp(space.largest(), space.waveSize()); size > 0; size -= space.waveSize()) {
    const int threads = space.roundToAllowed(size);
    const int resident = space.blocksPerUnit(threads) * threads;
    if (resident > bestThreads || (!largest && resident == bestThreads && resident > 0)) {
      best = threads;
      bestThreads = resident;
    }
  }
  return space.launch(space.shape(best, BalancedPolicy::rowWidth), space.residentBlocks(best),
                      largest ? LaunchReason::hipPolicy : LaunchReason::highestOccupancy);
}

/// The policies try only likely blocks. This tries every size, so "no launch" is never a guess.
constexpr LaunchConfig anyLaunch(const LaunchSpace& space) noexcept {
  LaunchReason furthest = LaunchReason::noBlockAllowed;
  for (int threads = space.largest(); threads > 0; --threads) {
    if (!space.allows(threads)) continue;
    const LaunchConfig config = space.launch(
        space.tallShape(threads), space.residentBlocks(threads), LaunchReason::constrained);
    if (config.ok()) return config;
    if (furthest != LaunchReason::gridTooLarge) furthest = config.reason;
  }
  return LaunchSpace::none(furthest);
}

}  // namespace detail

/// Chooses a grid and a block, with no trial runs. The result is a launch that the kernel can run
/// or, if there is none, is not `ok()` and has the `reason`. docs/launch.md gives the rules.
///
///     constexpr hipgauge::KernelAttributes saxpy{12, 0, 1024, 0};
///     constexpr auto config = hipgauge::selectLaunch(hipgauge::devices::mi300x, saxpy,
///                                                    hipgauge::Work::items(1 << 24).gridStride());
///     static_assert(config.ok());
[[nodiscard]] constexpr LaunchConfig selectLaunch(const DeviceSpec& device,
                                                  const KernelAttributes& kernel,
                                                  const Work& work) noexcept {
  const detail::WorkSpec& spec = workSpec(work);
  if (spec.invalid) return detail::LaunchSpace::none(LaunchReason::invalidWork);
  const detail::LaunchSpace space(device, kernel, work);
  const LaunchConfig config = spec.policy == LaunchPolicy::balanced
                                  ? detail::BalancedPolicy(space).launch()
                                  : detail::fullestLaunch(space, spec.policy == LaunchPolicy::hip);
  return config.ok() ? config : detail::anyLaunch(space);
}

}  // namespace hipgauge
