#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <hipgauge/detail/launch_candidates.hpp>
#include <hipgauge/runtime/detail/launch.hpp>
#include <hipgauge/runtime/detail/planning.hpp>
#include <hipgauge/runtime/dispatcher.hpp>
#include <hipgauge/runtime/untyped_kernel.hpp>
#include <hipgauge/search.hpp>
#include <hipgauge/storage/detail/tuning_cache.hpp>
#include <hipgauge/tuning/detail/contest.hpp>
#include <hipgauge/tuning/detail/event_timer.hpp>
#include <hipgauge/tuning/detail/tuning_keys.hpp>
#include <hipgauge/tuning/tuning_types.hpp>
#include <optional>
#include <string>
#include <vector>

namespace hipgauge::detail {

/// One call of `Tuner::tune()`.
class TuningJob {
 public:
  using KernelOf = std::function<const UntypedKernel&(std::size_t variant)>;

  TuningJob(const TuningOptions& options, TuningCache& cache, hipStream_t stream,
            const Rerun& rerun, void** arguments)
      : options_(options), cache_(cache), stream_(stream), rerun_(rerun), arguments_(arguments) {}

  [[nodiscard]] TuningResult tuneLaunch(const UntypedKernel& kernel, const Work& asked) const {
    const KernelState& state = stateOf(kernel);
    const DeviceScope scope(state.gpu.ordinal);
    const Work work = underMaskOf(state, stream_, asked);
    const LaunchConfig untimed = kernel.selectLaunch(work);
    if (!untimed.ok()) state.fail(ErrorCode::invalidLaunch, kernel.explainLaunch(work));
    if (untimed.grid.volume() == 0) return {0, untimed, TuningSource::model};

    const bool persistent = workSpec(work).mapping == Mapping::persistent;
    const auto accept = [&](const LaunchConfig& config) {
      return refusalOf(state, config) == Refusal::none &&
             (!persistent || config == untimed || isResident(kernel, work, config));
    };
    const LaunchSpace space(state.spec, state.planning, state.model, work);
    const TuningKey key = keyFor(kernel, work);
    if (const std::optional<TuningEntry> entry = cache_.find(key)) {
      // The file is the user's to edit, so an entry gets the same checks as any candidate.
      const LaunchConfig config = space.launch(
          entry->block, entry->maxBlocks == 0 ? allBlocks : entry->maxBlocks, LaunchReason::tuned);
      if (accept(config)) return {0, config, TuningSource::cache};
    }
    if (isCapturing(stream_)) return {0, untimed, TuningSource::model};

    std::vector<TuningTrial> entrants{{0, untimed}};
    for (const Candidate& candidate : launchCandidates(state.spec, state.planning, work)) {
      const LaunchConfig& config = candidate.config;
      if (config != untimed && accept(config)) entrants.push_back({0, config});
    }
    const bool cooperative =
        persistent && state.gpu.cooperativeLaunch && state.function.offersCooperativeLaunch();
    const TuningResult result = compete(
        entrants, Search::Start::listed,
        [&](std::size_t /*variant*/) -> const UntypedKernel& { return kernel; }, cooperative);
    const LaunchConfig& best = result.config;
    const bool whole = !persistent && best == space.launch(best.block, allBlocks, best.reason);
    keep(key, {best.block, whole ? 0 : best.grid.volume(), ""}, kernel.codeHash().has_value());
    return result;
  }

  [[nodiscard]] TuningResult tuneVariants(std::vector<VariantReport> ranking, std::uint64_t size,
                                          const KernelOf& kernelOf) const {
    if (ranking.empty() || !ranking.front().canRun()) failNoVariant(ranking);
    while (!ranking.back().canRun()) ranking.pop_back();
    const VariantReport& untimed = ranking.front();
    if (untimed.config.grid.volume() == 0) return {untimed.variant, untimed.config};

    const DeviceScope scope(kernelOf(untimed.variant).device().ordinal());
    const TuningKey key = keyFor(ranking, size, kernelOf);
    if (const std::optional<TuningEntry> entry = cache_.find(key)) {
      for (VariantReport& report : ranking) {
        if (report.name != entry->variant) continue;
        report.config.reason = LaunchReason::tuned;
        return {report.variant, report.config, TuningSource::cache};
      }
    }
    if (isCapturing(stream_)) return {untimed.variant, untimed.config};

    std::vector<TuningTrial> entrants;
    entrants.reserve(ranking.size());
    for (const VariantReport& report : ranking) entrants.push_back({report.variant, report.config});
    const TuningResult result = compete(entrants, Search::Start::rated, kernelOf, false);
    TuningEntry entry{result.config.block, 0, ""};
    bool hashed = true;
    for (const VariantReport& report : ranking) {
      if (report.variant == result.variant) entry.variant = report.name;
      hashed = hashed && kernelOf(report.variant).codeHash().has_value();
    }
    keep(key, entry, hashed);
    return result;
  }

 private:
  /// A live kernel can know less than the model assumes; `selectLaunch()` allows for that.
  static bool isResident(const UntypedKernel& kernel, const Work& work,
                         const LaunchConfig& config) {
    return clampToResident(stateOf(kernel), work, config) == config;
  }

  static Search searchAmong(const std::vector<TuningTrial>& entrants, Search::Start start,
                            const KernelOf& kernelOf) {
    std::vector<Candidate> candidates;
    candidates.reserve(entrants.size());
    for (const TuningTrial& entrant : entrants) {
      candidates.push_back({stateOf(kernelOf(entrant.variant)).planning, entrant.config});
    }
    return {stateOf(kernelOf(entrants.front().variant)).spec, candidates, start};
  }

  /// Times the first entrant, which is the untimed choice, and then those that the search offers,
  /// up to the limit. Picks the winner.
  [[nodiscard]] TuningResult compete(const std::vector<TuningTrial>& entrants, Search::Start start,
                                     const KernelOf& kernelOf, bool cooperative) const {
    std::vector<TuningTrial> trials;
    EventTimer timer(stream_, rerun_.reset());
    Contest contest(
        [&](std::size_t entrant, int samples, int launches) {
          const TuningTrial& trial = trials[entrant];
          const KernelState& kernel = stateOf(kernelOf(trial.variant));
          return timer.sample(
              [&] { launchUntyped(kernel, trial.config, stream_, arguments_, cooperative); },
              samples, launches);
        },
        options_.repeats, !rerun_.reset());
    Search search = searchAmong(entrants, start, kernelOf);
    std::vector<bool> timed(entrants.size());
    const std::size_t most = std::min(static_cast<std::size_t>(options_.maxTrials), timed.size());
    while (trials.size() < most) {
      // On a GPU that the tables lack, an entrant may run though the model says it does not fit.
      const auto untried = std::find(timed.begin(), timed.end(), false) - timed.begin();
      const std::size_t next =
          trials.empty() ? 0 : search.next().value_or(static_cast<std::size_t>(untried));
      timed[next] = true;
      trials.push_back(entrants[next]);
      search.record(next, std::max(contest.enter(), 0.0));
    }
    TuningTrial winner = trials[contest.decide()];
    winner.config.reason = LaunchReason::tuned;
    for (std::size_t i = 0; i < trials.size(); ++i) trials[i].microseconds = contest.times()[i];
    return {winner.variant, winner.config, TuningSource::timed, trials};
  }

  /// Without a hash of the code, another process could not tell whether the result still holds.
  void keep(const TuningKey& key, const TuningEntry& entry, bool hashed) const {
    hashed ? cache_.store(key, entry) : cache_.remember(key, entry);
  }

  const TuningOptions& options_;
  TuningCache& cache_;
  hipStream_t stream_;
  const Rerun& rerun_;
  void** arguments_;
};

}  // namespace hipgauge::detail
