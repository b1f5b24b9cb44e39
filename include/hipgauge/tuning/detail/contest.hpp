#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace hipgauge::detail {

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// Finds the fastest of several entrants from noisy timings. It needs no GPU.
class Contest {
 public:
  /// After a warm-up, takes `samples` timings of `launches` launches each, and gives the
  /// microseconds per launch of every sample.
  using Sample = std::function<std::vector<double>(std::size_t entrant, int samples, int launches)>;

  /// `mayBatch`: whether launches may follow one another with no reset between them.
  Contest(Sample sample, int repeats, bool mayBatch)
      : sample_(std::move(sample)), repeats_(repeats), mayBatch_(mayBatch) {}

  /// Times the next entrant, and returns its microseconds. Entrant 0 is the model's choice.
  double enter() {
    const std::size_t entrant = times_.size();
    // Noise only ever adds time, so the lesser of two looks is enough to dismiss an entrant.
    const std::vector<double> looks = sample_(entrant, firstLooks, 1);
    times_.push_back(*std::min_element(looks.begin(), looks.end()));
    fastestLook_ = entrant == 0 ? times_.back() : std::min(fastestLook_, times_.back());
    if (times_.back() <= dismissalRatio * fastestLook_) times_.back() = measure(entrant);
    return times_.back();
  }

  /// The least of many noisy timings flatters, and clocks drift while they are taken. So the
  /// leaders and the model's choice are timed afresh, in turns. The model's choice wins a near tie.
  std::size_t decide() {
    std::vector<std::size_t> finalists;
    for (std::size_t entrant = 1; entrant < times_.size(); ++entrant) finalists.push_back(entrant);
    std::sort(finalists.begin(), finalists.end(), [this](std::size_t a, std::size_t b) {
      return std::pair(times_[a], a) < std::pair(times_[b], b);
    });
    finalists.resize(std::min<std::size_t>(finalists.size(), mostFinalists));
    if (finalists.empty()) return 0;
    finalists.insert(finalists.begin(), 0);

    std::vector<std::vector<double>> turns(finalists.size());
    for (int turn = 0; turn < finalTurns; ++turn) {
      for (std::size_t i = 0; i < finalists.size(); ++i) turns[i].push_back(measure(finalists[i]));
    }
    std::size_t winner = 0;
    for (std::size_t i = 0; i < finalists.size(); ++i) {
      times_[finalists[i]] = median(turns[i]);
      if (times_[finalists[i]] < times_[winner]) winner = finalists[i];
    }
    return times_[winner] < tieRatio * times_[0] ? winner : 0;
  }

  /// Each entrant's latest figure.
  [[nodiscard]] const std::vector<double>& times() const noexcept { return times_; }

 private:
  static constexpr int firstLooks = 2;
  static constexpr double dismissalRatio = 1.5;  ///< Of the fastest look; slower is not measured.
  static constexpr std::size_t mostFinalists = 4;
  static constexpr int finalTurns = 3;
  static constexpr double tieRatio = 0.995;  ///< Of the model's choice; a rival must be faster.
  static constexpr double batchMicroseconds = 100;
  static constexpr double largestBatch = 10;

  /// An event costs microseconds of its own, so a short kernel is timed several launches at a time.
  double measure(std::size_t entrant) {
    const double launches =
        std::clamp(batchMicroseconds / std::max(fastestLook_, 1.0), 1.0, largestBatch);
    return median(sample_(entrant, repeats_, mayBatch_ ? static_cast<int>(launches) : 1));
  }

  Sample sample_;
  int repeats_;
  bool mayBatch_;
  double fastestLook_ = 0;
  std::vector<double> times_;
};

}  // namespace hipgauge::detail
