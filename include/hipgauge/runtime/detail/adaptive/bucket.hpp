#pragma once

#include <atomic>
#include <cstdint>
#include <hipgauge/detail/launch_text.hpp>
#include <hipgauge/detail/printable.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/runtime/adaptive_report.hpp>
#include <hipgauge/runtime/detail/adaptive/call.hpp>
#include <hipgauge/runtime/detail/adaptive/race.hpp>
#include <hipgauge/runtime/detail/kernel_state.hpp>
#include <string>
#include <vector>

namespace hipgauge::detail {

/// What is known of calls of about one size. Once `state` has left `learning`, `leader` never
/// changes, and may be read with no lock.
struct Bucket {
  [[gnu::cold]] Bucket(const AdaptiveCall& first, Bucket* next)
      : key(first.key.value()), older(next), leader(first.modelsPick()), amount(first.amount) {
    options[0] = leader;
  }

  /// The entrant that this call should time, or `Race::none`.
  [[gnu::cold]] int nextEntrant(const AdaptiveCall& call) {
    if (race.needsSearch()) {
      std::vector<Candidate> candidates;
      call.list(options[0], race.candidatesWanted(), candidates, listed);
      const auto start = call.work != nullptr ? Search::Start::listed : Search::Start::rated;
      race.begin(Search(call.stateAt(leader.variant).spec, candidates, start));
    }
    const int known = race.entrantCount();
    const int entrant = race.next();
    if (entrant >= known) options[entrant] = listed[race.candidateOf(entrant)];
    leader = options[race.leader()];
    if (race.isOver()) listed = std::vector<Option>();
    return entrant;
  }

  /// Turns a time of this call into one of the bucket's first.
  [[nodiscard]] double scaleOf(const AdaptiveCall& call) const noexcept {
    return static_cast<double>(amount) / static_cast<double>(call.amount);
  }

  const std::uint64_t key;
  Bucket* const older;
  std::atomic<AdaptiveState> state{AdaptiveState::learning};
  Option leader;

  const std::uint64_t amount;
  bool warm = false;  ///< The first call meets cold caches, and is not timed.
  Race race;
  Option options[Race::mostEntrants];  ///< Each entrant's.
  std::vector<Option> listed;          ///< Each candidate's.
};

/// `option` for this call, or the model's pick if the option does not suit its size.
inline VariantChoice choiceFor(const AdaptiveCall& call, const Option& option,
                               AdaptiveState state) {
  VariantChoice choice{option.variant, call.launchOf(option)};
  if (!choice.config.ok()) {
    const Option pick = call.modelsPick();
    return {pick.variant, call.launchOf(pick)};
  }
  if (state == AdaptiveState::settled || state == AdaptiveState::cached) {
    choice.config.reason = LaunchReason::tuned;
  }
  return choice;
}

inline void appendLaunch(std::string& text, const AdaptiveCall& call, std::size_t variant,
                         const LaunchConfig& config) {
  if (call.work == nullptr) text.append(printable(call.nameOf(variant))).append(", ");
  text += configText(config);
}

/// Calls `visit(entrant, trial)` for each launch that has a time.
template <class Visit>
void forEachTrial(const Bucket& bucket, const AdaptiveCall& call, const Visit& visit) {
  for (int entrant = 0; entrant < bucket.race.entrantCount(); ++entrant) {
    const Samples& samples = bucket.race.samplesOf(entrant);
    const Option& option = bucket.options[entrant];
    if (samples.count() == 0) continue;
    visit(entrant, AdaptiveTrial{option.variant, call.launchOf(option), samples.count(),
                                 samples.median() / bucket.scaleOf(call)});
  }
}

/// The state and the leader, and then a line for each launch that was timed.
[[gnu::cold]] inline std::string bucketText(const Bucket& bucket, const AdaptiveCall& call) {
  const AdaptiveState state = bucket.state.load();
  std::string text = state == AdaptiveState::learning  ? "learning, and the leader is "
                     : state == AdaptiveState::settled ? "settled on "
                     : state == AdaptiveState::cached  ? "the tuning cache gave "
                                                       : "off, since timing failed: ";
  const VariantChoice leader = choiceFor(call, bucket.leader, state);
  appendLaunch(text, call, leader.variant, leader.config);
  forEachTrial(bucket, call, [&](int entrant, const AdaptiveTrial& trial) {
    const auto tenths = static_cast<std::uint64_t>(10 * trial.microseconds + 1 / 2.0);
    appendLaunch(text.append("\n  "), call, trial.variant, trial.config);
    text.append(": ").append(grouped(tenths / 10)).append(".").append(grouped(tenths % 10));
    text.append(" us, ").append(counted(trial.samples, "sample"));
    if (entrant == 0) text += " (the model's pick)";
  });
  return text;
}

}  // namespace hipgauge::detail
