#pragma once

#include <algorithm>
#include <hipgauge/error.hpp>
#include <hipgauge/model/rate_variant.hpp>
#include <hipgauge/search.hpp>
#include <string>

namespace hipgauge {

HIPGAUGE_DETAIL_INLINE Search::Search(const DeviceSpec& device,
                                      const std::vector<Candidate>& candidates, Start start)
    : entries_(candidates.size()) {
  std::vector<VariantRating> ratings(candidates.size());
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    ratings[i] = rateVariant(device, candidates[i].attributes, candidates[i].config);
    if (ratings[i].occupancy.blocks == 0) continue;
    entries_[i].state = State::fresh;
    ranking_.push_back(i);
  }
  if (start == Start::rated) {
    std::stable_sort(ranking_.begin(), ranking_.end(), [&](std::size_t a, std::size_t b) {
      return ranksBefore(ratings[a], ratings[b]);
    });
  }
}

HIPGAUGE_DETAIL_INLINE void Search::forecast() { forecastDue_ = changes_ + 1; }

HIPGAUGE_DETAIL_INLINE std::optional<std::size_t> Search::next() {
  if (changes_ >= forecastDue_) forecast();
  std::optional<std::size_t> pick;
  for (const std::size_t i : ranking_) {
    if (entries_[i].state != State::fresh) continue;
    if (!pick || entries_[i].promise > entries_[*pick].promise) pick = i;
  }
  if (pick) entries_[*pick].state = State::offered;
  ++changes_;
  return pick;
}

HIPGAUGE_DETAIL_INLINE void Search::record(std::size_t index, double microseconds) {
  if (index >= entries_.size() || microseconds < 0) {
    throw Error(
        ErrorCode::invalidArgument,
        "Search::record() got " +
            (index < entries_.size()
                 ? "a negative time for candidate "
                 : "an index past its " + std::to_string(entries_.size()) + " candidates: ") +
            std::to_string(index));
  }
  entries_[index].state = __builtin_isfinite(microseconds) ? State::timed : State::failed;
  entries_[index].time = microseconds;
  ++changes_;
}

HIPGAUGE_DETAIL_INLINE std::size_t Search::best() const {
  const Entry* fastest = nullptr;
  for (const Entry& entry : entries_) {
    if (entry.state == State::timed && (fastest == nullptr || entry.time < fastest->time)) {
      fastest = &entry;
    }
  }
  if (fastest != nullptr) return static_cast<std::size_t>(fastest - entries_.data());
  for (const std::size_t i : ranking_) {
    if (entries_[i].state != State::failed) return i;
  }
  throw Error(ErrorCode::invalidLaunch,
              "none of the search's " + std::to_string(entries_.size()) +
                  " candidates can run: each has failed or does not fit the device");
}

}  // namespace hipgauge
