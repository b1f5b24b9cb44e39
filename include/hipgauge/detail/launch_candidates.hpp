#pragma once

#include <cstdint>
#include <hipgauge/model/detail/launch_space.hpp>
#include <hipgauge/model/select_launch.hpp>
#include <hipgauge/search.hpp>
#include <vector>

namespace hipgauge::detail {

/// Lists the launches of one kernel that are worth timing. It refers to its arguments.
class CandidateList {
 public:
  CandidateList(const DeviceSpec& device, const KernelAttributes& kernel, const Work& work)
      : kernel_(kernel), model_(device.target, kernel), space_(device, kernel, model_, work) {
    add(chooseLaunch(device, kernel, model_, work));
    if (list_.empty()) return;
    add(chooseLaunch(device, kernel, model_, work.uneven()));
    add(chooseLaunch(device, kernel, model_, work.costlyBlocks()));
    for (const int rounds : {1, 8, everyRound}) {
      for (const int size : {256, 1024, 128, 512}) add(size, BalancedPolicy::rowWidth, 4 * rounds);
    }
    for (const int size : {256, 1024, 128, 512, 64, 768, 384, 192, 32}) {
      for (const int quarters : {4, 2, 16, 64, 1, 8, 32, 256, 4 * everyRound}) {
        add(size, BalancedPolicy::rowWidth, quarters);
      }
      for (const int width : {32, 128, 256, 16, 1024}) add(size, width, 4 * everyRound);
    }
  }

  CandidateList(const CandidateList&) = delete;
  CandidateList& operator=(const CandidateList&) = delete;

  [[nodiscard]] std::vector<Candidate> take() { return std::move(list_); }

 private:
  static constexpr int everyRound = 1 << 28;

  /// The grid is in quarters of the blocks that are resident at once.
  void add(int size, int width, int quarters) {
    const int threads = space_.roundToWaves(greater(size, space_.waveSize()));
    const auto resident = static_cast<std::uint64_t>(space_.blocksPerUnit(threads));
    if (resident == 0) return;
    const auto each =
        greater<std::uint64_t>(resident * static_cast<std::uint64_t>(quarters) / 4, 1);
    add(space_.launch(space_.shape(threads, width),
                      each * static_cast<std::uint64_t>(space_.units()), LaunchReason::tuned));
  }

  void add(const LaunchConfig& config) {
    if (!config.ok() || config.grid.volume() == 0) return;
    for (const Candidate& listed : list_) {
      if (listed.config == config) return;
    }
    list_.push_back({kernel_, config});
  }

  const KernelAttributes& kernel_;
  OccupancyModel model_;
  LaunchSpace space_;
  std::vector<Candidate> list_;
};

/// The distinct launches of `kernel` that are worth timing, for `Search::Start::listed`. The first
/// is `selectLaunch()`'s, and the next few differ in kind, so any prefix is a shortlist. All obey
/// the work's constraints. Empty if there is no launch, or nothing to do.
inline std::vector<Candidate> launchCandidates(const DeviceSpec& device,
                                               const KernelAttributes& kernel, const Work& work) {
  return CandidateList(device, kernel, work).take();
}

}  // namespace hipgauge::detail
