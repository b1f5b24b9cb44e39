#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <hipgauge/model/detail/launch_space.hpp>
#include <hipgauge/model/select_launch.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace hipgauge::detail {

/// Proposes launches to time, one at a time: first the model's own choices and a few that differ
/// in kind, then the neighbours of whichever have been fastest. It needs no GPU, and refers to its
/// arguments.
class LaunchSearch {
 public:
  /// A further test that a launch must pass.
  using Accept = std::function<bool(const LaunchConfig&)>;

  /// `first` is the untimed choice, which must be `ok()` and not empty.
  LaunchSearch(const DeviceSpec& device, const KernelAttributes& kernel, const Work& work,
               const LaunchConfig& first, Accept accept)
      : model_(device.target, kernel),
        space_(device, kernel, model_, work),
        accept_(std::move(accept)),
        seeds_{first} {
    for (int threads = space_.waveSize(); threads <= maxBlockThreads; threads *= 2) {
      capacity_ = std::max(capacity_, residentThreads(space_.roundToWaves(threads)));
    }
    for (const Work& hinted : {work.costlyBlocks(), work.uneven()}) {
      seeds_.push_back(selectLaunch(device, kernel, hinted));
    }
    for (const int threads : {256, 1024, 512, 128}) {
      seeds_.push_back(reshaped(threads, BalancedPolicy::rowWidth, Rounds{1}));
    }
    for (const Rounds rounds : {Rounds{4}, Rounds{16}, Rounds{1e12}}) {
      seeds_.push_back(reshaped(256, BalancedPolicy::rowWidth, rounds));
    }
  }

  LaunchSearch(const LaunchSearch&) = delete;
  LaunchSearch& operator=(const LaunchSearch&) = delete;

  /// None when every neighbour of every timed launch has been timed.
  [[nodiscard]] std::optional<LaunchConfig> next() const {
    for (const LaunchConfig& seed : seeds_) {
      if (isFresh(seed)) return seed;
    }
    for (const Timed& timed : timed_) {
      for (const LaunchConfig& neighbour : neighboursOf(timed.config)) {
        if (isFresh(neighbour)) return neighbour;
      }
    }
    return std::nullopt;
  }

  void record(const LaunchConfig& config, double time) {
    const auto slower = std::find_if(timed_.begin(), timed_.end(),
                                     [time](const Timed& timed) { return timed.time > time; });
    timed_.insert(slower, {config, time});
  }

 private:
  struct Timed {
    LaunchConfig config;
    double time;
  };

  /// A grid, as a multiple of the blocks that are resident at once.
  struct Rounds {
    double count;
  };

  [[nodiscard]] int residentThreads(int threads) const {
    return threads * space_.blocksPerUnit(threads);
  }

  /// The model prunes here: a block that wastes over half the occupancy is not worth timing,
  /// unless the problem is too small to use it.
  [[nodiscard]] LaunchConfig reshaped(int size, int width, Rounds rounds) const {
    const int threads = space_.roundToWaves(std::max(size, space_.waveSize()));
    const int resident = residentThreads(threads);
    const auto units = static_cast<std::uint64_t>(space_.units());
    if (resident == 0 || (2 * resident < capacity_ &&
                          static_cast<std::uint64_t>(resident) * units < space_.items())) {
      return LaunchSpace::none(LaunchReason::doesNotFit);
    }
    const double blocks = rounds.count * static_cast<double>(space_.residentBlocks(threads));
    auto count = static_cast<std::uint64_t>(std::clamp(blocks + 0.5, 1.0, 1e18));
    if (count > units) count = roundDown(count + units / 2, units);
    return space_.launch(space_.shape(threads, width), count, LaunchReason::tuned);
  }

  [[nodiscard]] std::vector<LaunchConfig> neighboursOf(const LaunchConfig& config) const {
    const auto threads = static_cast<int>(config.block.volume());
    const auto width = static_cast<int>(config.block.x);
    const bool whole = config == space_.launch(config.block, allBlocks, config.reason);
    const double rounds =
        static_cast<double>(config.grid.volume()) /
        static_cast<double>(std::max<std::uint64_t>(space_.residentBlocks(threads), 1));
    const Rounds same{whole ? 1e12 : rounds};
    return {reshaped(threads, width, Rounds{rounds / 2}),
            reshaped(threads, width, Rounds{rounds * 2}),
            reshaped(threads / 2, width, same),
            reshaped(threads * 2, width, same),
            reshaped(threads, std::max(width / 2, 8), same),
            reshaped(threads, width * 2, same),
            reshaped(threads * 3 / 4, width, same),
            reshaped(threads * 3 / 2, width, same)};
  }

  [[nodiscard]] bool isFresh(const LaunchConfig& config) const {
    const auto isSame = [&config](const Timed& timed) { return timed.config == config; };
    return config.ok() && std::none_of(timed_.begin(), timed_.end(), isSame) && accept_(config);
  }

  OccupancyModel model_;
  LaunchSpace space_;
  Accept accept_;
  int capacity_ = 0;
  std::vector<LaunchConfig> seeds_;
  std::vector<Timed> timed_;  ///< Fastest first.
};

}  // namespace hipgauge::detail
