#pragma once

#include <cstdint>
#include <hipgauge/model/detail/arithmetic.hpp>
#include <hipgauge/model/detail/launch_space.hpp>
#include <hipgauge/model/launch_config.hpp>

namespace hipgauge::detail {

/// The default rules. They count in the device's own units, wave size and resident threads, and
/// docs/launch.md gives the reason for each. Throughout, `share` is the items that fall to one
/// unit, and `capacity` the most threads of this kernel that a unit can hold.
class BalancedPolicy {
 public:
  constexpr explicit BalancedPolicy(const LaunchSpace& space) noexcept
      : space_(space),
        share_(static_cast<int>(lesser<std::uint64_t>(
            divideUp(space.items(), static_cast<std::uint64_t>(space.units())), largestShare))),
        // The hints pull in opposite directions, so together they cancel. Nor can the hardware
        // even out a grid that is resident all at once.
        costly_(space.work().costlyBlocks && !space.work().uneven),
        uneven_(space.work().uneven && !space.work().costlyBlocks && !space.staysResident()) {
    for (int size = maxBlockThreads; size >= space.waveSize(); size /= 2) {
      const int threads = space.roundToWaves(size);
      if (rungCount_ > 0 && threads == rungs_[rungCount_ - 1].threads) continue;
      const int blocks = space.blocksPerUnit(threads);
      if (blocks == 0) continue;
      rungs_[rungCount_++] = {threads, blocks};
      capacity_ = greater(capacity_, threads * blocks);
    }
  }

  /// Not `ok()` if none of the usual blocks will do.
  [[nodiscard]] constexpr LaunchConfig launch() const noexcept {
    if (rungCount_ == 0) return LaunchSpace::none(LaunchReason::doesNotFit);
    const Block block = evenedOut(nearestFullBlock(wantedThreads()));
    const int perUnit = space_.strides() ? blocksForEachUnit(block) : 0;
    return space_.launch(
        space_.shape(block.threads, rowWidth),
        static_cast<std::uint64_t>(perUnit) * static_cast<std::uint64_t>(space_.units()),
        reason(perUnit > block.resident));
  }

  /// Rows this wide are whole cache lines of floats, and leave the block a few rows to share
  /// neighbours between.
  static constexpr int rowWidth = 64;

 private:
  struct Block {
    int threads = 0;
    int resident = 0;  ///< On one unit.
  };

  static constexpr int largestShare = 1 << 28;  // no rule tells larger ones apart
  /// Below this, starting blocks and what their threads set up together outweigh what is gained.
  static constexpr int smallBlock = 128;

  [[nodiscard]] constexpr bool canEvenOut() const noexcept {
    return !space_.work().powerOfTwo && space_.work().y <= 1 && space_.work().z <= 1;
  }

  [[nodiscard]] constexpr int smallestWorthwhile() const noexcept {
    return costly_ ? 2 * smallBlock : smallBlock;
  }

  [[nodiscard]] constexpr int wantedThreads() const noexcept {
    // A block frees its resources only when its last wave ends. Where blocks come and go, a unit
    // should hold several, so that it stays busy meanwhile. Otherwise, the fewer the better.
    int threads = maxBlockThreads;
    if (uneven_ && share_ > capacity_) {
      threads = smallBlock;
    } else if (uneven_ || (!costly_ && !space_.strides() && share_ > capacity_)) {
      threads = capacity_ / 4;
    }
    // A small problem gets a block for each unit: the next size up, if that can then be trimmed.
    const int spreading = canEvenOut() ? 2 * share_ - 1 : share_ + share_ / 4;
    return greater(lesser(threads, spreading), smallestWorthwhile());
  }

  /// The largest block up to `wanted`, or else the smallest above it, that gives up at most a
  /// fifth of the occupancy. Occupancy that the items could not use does not count.
  [[nodiscard]] constexpr Block nearestFullBlock(int wanted) const noexcept {
    Block chosen;
    for (int i = 0; i < rungCount_ && (chosen.threads == 0 || chosen.threads > wanted); ++i) {
      if (isFullEnough(rungs_[i])) chosen = rungs_[i];
    }
    return chosen;
  }

  [[nodiscard]] constexpr bool isFullEnough(const Block& block) const noexcept {
    const int resident = block.threads * block.resident;
    return resident > 0 && (resident >= share_ || 5 * resident >= 4 * capacity_);
  }

  /// The tail: when a unit's share is a few blocks and a bit, the units that get the extra block
  /// set the time. As many blocks of a smaller size load all units alike.
  [[nodiscard]] constexpr Block evenedOut(const Block& block) const noexcept {
    if (!canEvenOut() || share_ == 0 || share_ > 8 * block.threads) return block;
    const int even = divideUp(share_, divideUp(share_, block.threads));
    const int threads =
        space_.roundToWaves(roundUp(greater(even, smallestWorthwhile()), space_.waveSize()));
    if (threads < even || 8 * threads > 7 * block.threads) return block;
    const Block trimmed{threads, space_.blocksPerUnit(threads)};
    return 3 * trimmed.threads * trimmed.resident >= 2 * lesser(share_, capacity_) ? trimmed
                                                                                   : block;
  }

  [[nodiscard]] constexpr int blocksForEachUnit(const Block& block) const noexcept {
    const int itemsPerThread = share_ / (block.threads * block.resident);
    if (uneven_) {
      // More waves of blocks shorten the tail and cost more starts. The sum of the two is least
      // when the waves grow with the square root of the work.
      return block.resident * static_cast<int>(2 * squareRoot(itemsPerThread + 1));
    }
    if (!costly_ && !space_.staysResident() && itemsPerThread >= 64) {
      // Once a thread's start is spread over 32 items, more waves are nearly free, and they even
      // out units that run at different speeds.
      return block.resident * lesser(itemsPerThread / 32, 8);
    }
    // Half the wave slots hide latency. More threads are worth starting only with items to share.
    const int halfTheSlots = space_.model().shape().waveSlots() * space_.waveSize() / 2;
    const int threads = greater(lesser(share_, halfTheSlots), share_ / (costly_ ? 8 : 2));
    const int blocks = costly_ && threads > halfTheSlots ? threads / block.threads
                                                         : divideUp(threads, block.threads);
    return lesser(blocks, block.resident);
  }

  [[nodiscard]] constexpr LaunchReason reason(bool severalWaves) const noexcept {
    if (costly_) return LaunchReason::costlyBlocks;
    if (uneven_) return LaunchReason::uneven;
    if (share_ < capacity_) return LaunchReason::spread;
    if (!space_.strides()) return LaunchReason::threadPerItem;
    return severalWaves ? LaunchReason::fewWaves : LaunchReason::resident;
  }

  const LaunchSpace& space_;
  int share_;
  bool costly_;
  bool uneven_;
  int capacity_ = 0;
  int rungCount_ = 0;
  Block rungs_[6] = {};  ///< The allowed blocks nearest to 1,024, 512, ... 32 threads.
};

}  // namespace hipgauge::detail
