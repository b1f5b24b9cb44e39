#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "process/process.hpp"

namespace hipgauge::detail {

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
  ~JobPool() {
    for (Job& job : jobs_) {
      askToStop(job);
    }
    while (!jobs_.empty()) {
      if (!collect()) {
        pause();
      }
    }
  }

  [[nodiscard]] std::size_t size() const noexcept { return jobs_.size(); }

  /// Starts `command`, with both of its output streams going to the file `logPath`.
  void start(std::size_t id, const Command& command, const std::string& logPath) {
    const Descriptor log(::open(logPath.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
    if (log.get() < 0) {
      throw fileError(logPath, "write", errno);
    }
    jobs_.reserve(jobs_.size() + 1);
    jobs_.push_back({id, spawn(command, {log.get(), log.get(), true}), Clock::now(), std::nullopt});
  }

  /// Waits for the next job to end. Gives `std::nullopt` if an `InterruptGuard` noted a signal.
  std::optional<Finished> wait() noexcept {
    while (InterruptGuard::pending() == 0) {
      if (const std::optional<Finished> finished = collect()) {
        return finished;
      }
      pause();
    }
    return std::nullopt;
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Job {
    std::size_t id;
    pid_t leader;
    Clock::time_point started;
    std::optional<Clock::time_point> askedToStop;
  };

  static void pause() noexcept { ::poll(nullptr, 0, 5); }

  /// SIGTERM comes first, on which a compiler removes its temporary files.
  static void askToStop(Job& job) noexcept {
    if (!job.askedToStop) {
      ::kill(-job.leader, SIGTERM);
      job.askedToStop = Clock::now();
    }
  }

  std::optional<Finished> collect() noexcept {
    constexpr Seconds grace{0.5};
    const Clock::time_point now = Clock::now();
    for (auto job = jobs_.begin(); job != jobs_.end(); ++job) {
      const bool ended = hasEnded(job->leader);
      if (job->askedToStop && now - *job->askedToStop > grace) {
        ::kill(-job->leader, SIGKILL);
      } else if (job->askedToStop || !ended) {
        if (now - job->started > timeout_) {
          askToStop(*job);
        }
        continue;
      }
      const Finished finished{job->id, reap(job->leader), job->askedToStop.has_value(),
                              now - job->started};
      jobs_.erase(job);
      return finished;
    }
    return std::nullopt;
  }

  Seconds timeout_;
  std::vector<Job> jobs_;
};

}  // namespace hipgauge::detail
