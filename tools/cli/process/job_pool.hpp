#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "process/process.hpp"

namespace hipgauge::cli {

/// Commands that run side by side, each in its own process group and against a clock. No process
/// of a job outlives its time or the pool.
class JobPool {
 public:
  using Seconds = std::chrono::duration<double>;

  struct Finished {
    std::size_t id = 0;
    Termination termination;
    bool timedOut = false;
    Seconds elapsed{};
  };

  explicit JobPool(Seconds timeout) : timeout_(timeout) {}
  JobPool(const JobPool&) = delete;
  JobPool& operator=(const JobPool&) = delete;
  JobPool(JobPool&&) = delete;
  JobPool& operator=(JobPool&&) = delete;
  ~JobPool();

  [[nodiscard]] std::size_t size() const noexcept { return jobs_.size(); }

  /// Starts `command`, with both of its output streams going to the file `logPath`.
  void start(std::size_t id, const CommandLine& command, const std::string& logPath);

  /// Waits for the next job to end. Gives `std::nullopt` if an `InterruptGuard` noted a signal.
  std::optional<Finished> wait() noexcept;

 private:
  using Clock = std::chrono::steady_clock;

  struct Job {
    std::size_t id;
    pid_t leader;
    Clock::time_point started;
    std::optional<Clock::time_point> askedToStop;
  };

  /// SIGTERM comes first, on which a compiler removes its temporary files.
  static void askToStop(Job& job) noexcept;

  std::optional<Finished> collect() noexcept;

  Seconds timeout_;
  std::vector<Job> jobs_;
};

}  // namespace hipgauge::cli
