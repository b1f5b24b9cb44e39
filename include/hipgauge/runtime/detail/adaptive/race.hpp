#pragma once

#include <cstddef>
#include <cstdint>
#include <hipgauge/model/detail/arithmetic.hpp>
#include <hipgauge/runtime/detail/adaptive/samples.hpp>
#include <hipgauge/search.hpp>
#include <optional>
#include <utility>

namespace hipgauge::detail {

/// Decides which launch each call should time, from single samples that arrive late and may be
/// noisy. It needs no GPU. Entrant 0 is the model's pick, and the stages are:
///
///   baseline  A few samples of the pick show how long a call takes, and how noisy that is.
///   survey    Each candidate that the search offers gets one sample.
///   heats     The best get one more in each round, and the slowest drop out.
///   duel      The last one meets the pick on fresh samples, in random order, and must clearly win.
class Race {
 public:
  static constexpr int mostEntrants = 32;
  static constexpr int none = -1;

  /// The entrant to time next, or `none` for now. Answer each with `record()`, `fail()` or
  /// `retry()`.
  [[nodiscard]] int next() {
    // A plain call between two timed ones keeps the GPU fed while the host records events.
    if (pick().count() != 0 && pick().fastest() < shortMicroseconds &&
        std::exchange(justTimed_, false)) {
      return none;
    }
    if (queued_ == 0 && stage_ == Stage::survey) survey();
    if (queued_ == 0 && pending_ == 0) advance();
    if (queued_ == 0) return none;
    ++pending_;
    justTimed_ = true;
    return queue_[--queued_];
  }

  /// A call went untimed without asking `next()`.
  void rest() noexcept { justTimed_ = false; }

  /// Whether the baseline is over, and the race waits for `begin()`.
  [[nodiscard]] bool needsSearch() const noexcept {
    return stage_ == Stage::baseline && queued_ + pending_ == 0;
  }

  /// How many candidates the search should choose from. Listing them takes time too.
  [[nodiscard]] std::size_t candidatesWanted() const noexcept {
    return hidesBehindHost() ? hiddenCandidates : isBrief() ? briefCandidates : SIZE_MAX;
  }

  /// The search's candidate 0 is the pick.
  void begin(Search search) {
    search_.emplace(std::move(search)).record(0, pick().median());
    stage_ = Stage::survey;
  }

  void record(int entrant, double microseconds) {
    --pending_;
    entrants_[entrant].samples.add(microseconds);
    if (stage_ == Stage::duel) duel_[entrant == 0 ? 0 : 1].add(microseconds);
    if (search_) {
      search_->record(entrants_[entrant].candidate, microseconds);
      lost_ += greater(microseconds / greater(pick().median(), leastGain) - 1, 0.0);
    }
    if (stage_ != Stage::baseline) findLeader();
  }

  /// The entrant could not be launched.
  void fail() noexcept {
    --pending_;
    if (stage_ != Stage::survey) abandon();
  }

  /// The entrant was not timed after all.
  void retry(int entrant) noexcept {
    --pending_;
    if (stage_ != Stage::over) queue_[queued_++] = entrant;
    if (++retries_ > mostRetries) abandon();
  }

  [[nodiscard]] bool isOver() const noexcept { return stage_ == Stage::over; }
  /// Whether it ended because timing did not work.
  [[nodiscard]] bool wasAbandoned() const noexcept { return abandoned_; }
  [[nodiscard]] int leader() const noexcept { return leader_; }
  [[nodiscard]] int entrantCount() const noexcept { return entrantCount_; }
  [[nodiscard]] std::size_t candidateOf(int entrant) const noexcept {
    return entrants_[entrant].candidate;
  }
  [[nodiscard]] const Samples& samplesOf(int entrant) const noexcept {
    return entrants_[entrant].samples;
  }

 private:
  enum class Stage { baseline, survey, heats, duel, over };

  struct Entrant {
    std::size_t candidate = 0;
    Samples samples;
  };

  // A sample costs some microseconds whatever the kernel, so a short kernel gets few.
  // These times are between events, which add one or two.
  static constexpr double shortMicroseconds = 50;
  static constexpr double briefMicroseconds = 12;
  static constexpr double hiddenMicroseconds = 6.5;
  static constexpr std::size_t hiddenCandidates = 3;
  static constexpr std::size_t briefCandidates = 16;
  static constexpr double fewestTrials = 5;
  static constexpr double trialsPerMicrosecond = 0.4;
  static constexpr double mostTrials = 24;
  static constexpr double sensitiveGain = 0.15;  ///< Finding this much doubles the survey.
  static constexpr double mostLost = 20;         ///< By slow candidates, in calls of the pick.

  static constexpr double leastGain = 0.2;  ///< In microseconds. Events cannot tell less.
  static constexpr double leastHiddenGain = 1;
  static constexpr double leastShare = 0.003;  ///< Of the pick's time.
  static constexpr double heatSlack = 0.02;    ///< Behind the best, beyond the noise.
  static constexpr double noisyShare = 0.15;
  static constexpr int briefHeat = 2;
  static constexpr int usualHeat = 5;
  static constexpr int noisyHeat = 12;

  static constexpr int firstPairs = 3;
  static constexpr int morePairs = 4;
  static constexpr int mostPairs = 27;
  /// Seven pairs with no overlap reach it. An equal launch does so in about 1 duel of 400.
  static constexpr double winningLead = 3.1;
  /// After seven pairs, the lead must grow by this with each pair for the duel to go on.
  static constexpr double leadPerPair = 0.12;
  static constexpr int mostRetries = 32;

  [[nodiscard]] const Samples& pick() const noexcept { return entrants_[0].samples; }
  [[nodiscard]] double timeOf(int entrant) const noexcept { return samplesOf(entrant).median(); }
  [[nodiscard]] bool isBrief() const noexcept { return pick().fastest() < briefMicroseconds; }
  /// Whether the kernel ends before the host has queued the next. Its samples are then mostly the
  /// host's own jitter, and only a large gain would show, or matter.
  [[nodiscard]] bool hidesBehindHost() const noexcept {
    return pick().fastest() < hiddenMicroseconds && pick().range() > leastGain;
  }
  [[nodiscard]] double worthwhile() const noexcept {
    return hidesBehindHost() ? leastHiddenGain : greater(leastGain, leastShare * pick().median());
  }

  void survey() {
    bool sensitive = false;
    for (int entrant = 1; entrant < entrantCount_; ++entrant) {
      sensitive = sensitive || (samplesOf(entrant).count() != 0 &&
                                timeOf(entrant) < (1 - sensitiveGain) * pick().fastest());
    }
    const double trials =
        lesser(greater(trialsPerMicrosecond * pick().fastest(), fewestTrials), mostTrials) *
        (sensitive ? 2 : 1);
    // Few at once, so that the search learns, and a very slow kind of launch is not repeated.
    const int atOnce = 2 + entrantCount_ / 8;
    if (!search_ || pending_ >= atOnce || entrantCount_ > trials || entrantCount_ == mostEntrants ||
        lost_ > mostLost) {
      return;
    }
    if (const std::optional<std::size_t> candidate = search_->next()) {
      entrants_[entrantCount_].candidate = *candidate;
      queue_[queued_++] = entrantCount_++;
    }
  }

  /// Every sample that was asked for is in.
  void advance() {
    if (stage_ == Stage::survey) {
      search_.reset();
      for (int entrant = 1; entrant < entrantCount_; ++entrant) {
        if (samplesOf(entrant).count() != 0) rivals_[rivalCount_++] = entrant;
      }
      const bool noisy = pick().range() > noisyShare * pick().median();
      runHeat(isBrief() ? briefHeat : noisy ? noisyHeat : usualHeat);
    } else if (stage_ == Stage::heats) {
      runHeat(rivalCount_ * 2 / 3);
    } else if (stage_ == Stage::duel) {
      judgeDuel();
    }
  }

  void runHeat(int most) noexcept {
    for (int i = 1; i < rivalCount_; ++i) {
      for (int k = i; k > 0 && timeOf(rivals_[k]) < timeOf(rivals_[k - 1]); --k) {
        std::swap(rivals_[k], rivals_[k - 1]);
      }
    }
    // A rival stays if noise could be hiding that it is the best, and is worth the change.
    const double noise = isBrief() ? 0 : pick().range();
    const double toBeat = isBrief() ? pick().fastest() : timeOf(0);
    const double limit = lesser(timeOf(rivals_[0]) * (1 + heatSlack), toBeat - worthwhile());
    rivalCount_ = lesser(rivalCount_, most);
    while (rivalCount_ > 0 && timeOf(rivals_[rivalCount_ - 1]) > limit + noise) --rivalCount_;

    if (rivalCount_ > 1) {
      stage_ = Stage::heats;
      for (int i = 0; i < rivalCount_; ++i) enqueue(rivals_[i]);
      enqueue(0);
    } else if (rivalCount_ == 1 && timeOf(rivals_[0]) < timeOf(0)) {
      stage_ = Stage::duel;
      enqueuePairs(firstPairs);
    } else {
      finish(0);
    }
  }

  void judgeDuel() noexcept {
    const int pairs = duel_[0].count();
    const double lead = duel_[1].leadOver(duel_[0]);
    const bool pays = duel_[0].median() - duel_[1].median() >= worthwhile();
    if (lead >= winningLead) {
      finish(rivals_[0]);
    } else if (pairs >= mostPairs || lead < leadPerPair * (pairs - firstPairs - morePairs + 1) ||
               (isBrief() && !pays)) {
      finish(0);
    } else {
      enqueuePairs(morePairs);
    }
  }

  void enqueuePairs(int pairs) noexcept {
    for (int i = 0; i < 2 * pairs; ++i) enqueue(i < pairs ? 0 : rivals_[0]);
  }

  /// At a random place, so that no rhythm in the application's calls can favour an entrant.
  void enqueue(int entrant) noexcept {
    random_ = random_ * 6364136223846793005U + 1442695040888963407U;
    queue_[queued_++] = entrant;
    std::swap(queue_[queued_ - 1], queue_[static_cast<int>(random_ >> 33U) % queued_]);
  }

  /// Until the duel is won, a rival leads only if it is ahead by far more than the pick's noise.
  void findLeader() noexcept {
    if (isOver()) return;
    constexpr double marginAfterOne = 6;
    leader_ = 0;
    for (int entrant = 1; entrant < entrantCount_; ++entrant) {
      const Samples& samples = samplesOf(entrant);
      if (samples.count() == 0 || samples.median() >= timeOf(leader_)) continue;
      const double margin = worthwhile() + pick().range() * marginAfterOne / samples.count();
      if (samples.slowest() + margin < pick().fastest()) leader_ = entrant;
    }
  }

  void finish(int winner) noexcept {
    stage_ = Stage::over;
    leader_ = winner;
    queued_ = 0;
    search_.reset();
  }

  void abandon() noexcept {
    abandoned_ = true;
    finish(0);
  }

  static constexpr int baselineSamples = 3;

  Stage stage_ = Stage::baseline;
  std::optional<Search> search_;  ///< During the survey.
  Entrant entrants_[mostEntrants];
  int entrantCount_ = 1;
  int leader_ = 0;
  int rivals_[mostEntrants] = {};
  int rivalCount_ = 0;
  Samples duel_[2];               ///< The pick's and the rival's.
  int queue_[mostEntrants] = {};  ///< Entrants to be timed, from the back.
  int queued_ = baselineSamples;
  int pending_ = 0;  ///< Given out by `next()`, and not yet answered.
  int retries_ = 0;
  bool justTimed_ = false;
  bool abandoned_ = false;
  double lost_ = 0;
  std::uint64_t random_ = 0;
};

}  // namespace hipgauge::detail
