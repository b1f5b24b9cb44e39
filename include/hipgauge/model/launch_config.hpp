#pragma once

#include <cstddef>
#include <hipgauge/model/dim3.hpp>

namespace hipgauge {

/// Where a launch configuration came from, or why there is none. Later releases may add reasons.
enum class LaunchReason {
  given,             ///< The caller wrote it.
  noItems,           ///< There is nothing to do: the grid is empty.
  spread,            ///< The problem is small, so it is spread over the device.
  threadPerItem,     ///< Moderate blocks at good occupancy, a thread for each item.
  fewWaves,          ///< A grid-stride launch of a few whole waves of blocks.
  resident,          ///< Every block is resident at once.
  costlyBlocks,      ///< Few large blocks, because each has a fixed cost.
  uneven,            ///< Many small blocks, so that the hardware evens out the load.
  hipPolicy,         ///< What `LaunchPolicy::hip` gives.
  highestOccupancy,  ///< What `LaunchPolicy::highestOccupancy` gives.
  tuned,             ///< The fastest of those that were timed.
  invalidWork,       ///< No launch: the `Work` has a value that makes no sense.
  noBlockAllowed,    ///< No launch: the constraints and the kernel's bounds leave no block size.
  doesNotFit,        ///< No launch: no allowed block fits the registers and shared memory.
  gridTooLarge,      ///< No launch: a thread per item is more than a grid can hold.
};

/// How to launch a kernel. An aggregate.
///
///     hipgauge::LaunchConfig config{{4096}, {256}};
///
/// An empty grid with a real block is a valid launch of nothing. Where no launch exists, the block
/// is empty too, `ok()` is false and `reason` says why.
struct LaunchConfig {
  Dim3 grid;   ///< In blocks.
  Dim3 block;  ///< In threads.
  std::size_t dynamicSharedBytes = 0;
  LaunchReason reason = LaunchReason::given;

  /// False if `selectLaunch()` found no launch.
  [[nodiscard]] constexpr bool ok() const noexcept { return block.volume() != 0; }

  /// Two configurations are equal if they launch alike, whatever their reasons.
  friend constexpr bool operator==(const LaunchConfig& a, const LaunchConfig& b) noexcept {
    return a.grid == b.grid && a.block == b.block && a.dynamicSharedBytes == b.dynamicSharedBytes;
  }
  friend constexpr bool operator!=(const LaunchConfig& a, const LaunchConfig& b) noexcept {
    return !(a == b);
  }
};

/// The reason in a few words, such as "many small blocks, because items take uneven time".
[[nodiscard]] constexpr const char* toString(LaunchReason reason) noexcept {
  switch (reason) {
    case LaunchReason::given:
      return "as given";
    case LaunchReason::noItems:
      return "there are no items";
    case LaunchReason::spread:
      return "a small problem, spread over the device";
    case LaunchReason::threadPerItem:
      return "a thread per item, in moderate blocks that keep occupancy high";
    case LaunchReason::fewWaves:
      return "whole waves of blocks, each thread striding over several items";
    case LaunchReason::resident:
      return "every block is resident at once";
    case LaunchReason::costlyBlocks:
      return "few large blocks, because each has a fixed cost";
    case LaunchReason::uneven:
      return "many small blocks, because items take uneven time";
    case LaunchReason::hipPolicy:
      return "the largest block with the most resident threads, as HIP suggests";
    case LaunchReason::highestOccupancy:
      return "the smallest block with the highest occupancy";
    case LaunchReason::tuned:
      return "the fastest of those timed";
    case LaunchReason::invalidWork:
      return "the work has a negative count, a constraint of zero or a share outside (0, 1]";
    case LaunchReason::noBlockAllowed:
      return "no block size meets both the constraints and the kernel's bounds";
    case LaunchReason::doesNotFit:
      return "no allowed block fits the device's registers and shared memory";
    case LaunchReason::gridTooLarge:
      return "a thread per item is more than a grid can hold; use a grid-stride loop";
  }
  return "unknown";
}

}  // namespace hipgauge
