#pragma once

// Which configuration to time next, for any tuner. Needs no HIP, and does no I/O.

#include <cstddef>
#include <hipgauge/detail/config.hpp>
#include <hipgauge/model/attributes.hpp>
#include <hipgauge/model/devices.hpp>
#include <hipgauge/model/launch_config.hpp>
#include <optional>
#include <vector>

namespace hipgauge {

/// One way to do a job: a compiled kernel, and how it would be launched.
struct Candidate {
  KernelAttributes attributes;
  LaunchConfig config;
};

/// Finds the fastest of many candidates in few trials. It starts from a ranking, and each time
/// corrects what it expects of similar candidates. All must do the same job. It is deterministic,
/// and threads that share one must lock it.
///
///     hipgauge::Search search(hipgauge::devices::mi250x, candidates);
///     for (int trial = 0; trial < 12; ++trial) {
///       if (const auto i = search.next()) search.record(*i, microseconds(candidates[*i]));
///     }
///     const std::size_t winner = search.best();
class Search {
 public:
  /// The ranking to start from.
  enum class Start {
    rated,   ///< That of `rateVariant()` and `ranksBefore()`.
    listed,  ///< The candidates' own order: the caller lists the best guess first.
  };

  /// Keeps no reference to its arguments.
  Search(const DeviceSpec& device, const std::vector<Candidate>& candidates,
         Start start = Start::rated);

  /// The index to time next, or none when all have been offered or recorded. Each comes at most
  /// once, and one that does not fit the device never does. It may be called again before a time
  /// is recorded, to have several trials in flight.
  [[nodiscard]] std::optional<std::size_t> next();

  /// Gives a candidate's time, in any one unit. It need not have come from `next()`, and a second
  /// time replaces the first. Infinity or NaN says that the candidate failed. Throws
  /// `ErrorCode::invalidArgument` for an index past the end or a negative time.
  void record(std::size_t index, double microseconds);

  /// The fastest recorded. While none has a time, the first in the ranking that has not failed.
  /// Throws `ErrorCode::invalidLaunch` if every candidate has failed or does not fit.
  [[nodiscard]] std::size_t best() const;

 private:
  enum class State { misfit, fresh, offered, timed, failed };

  struct Entry {
    State state = State::misfit;
    double time = 0;
    double promise = 0;  ///< The fresh entry with the most is offered next.
  };

  void forecast();

  std::vector<Entry> entries_;
  std::vector<std::size_t> ranking_;  ///< The indices that fit, best first.
  std::vector<double> features_;      ///< A row for each of `ranking_`.
  std::size_t changes_ = 0;           ///< Offers and records so far.
  std::size_t forecastDue_ = 0;       ///< In `changes_`.
};

}  // namespace hipgauge

#if HIPGAUGE_DETAIL_WITH_BODIES
#include <hipgauge/impl/search.hpp>
#endif
