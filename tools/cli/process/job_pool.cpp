#include "process/job_pool.hpp"

#include <fcntl.h>

#include <cerrno>
#include <csignal>
#include <hipgauge/detail/file_descriptor.hpp>
#include <hipgauge/storage/detail/text_file.hpp>
#include <thread>

namespace hipgauge::cli {
namespace {

using detail::FileDescriptor;
using detail::fileError;

constexpr std::chrono::milliseconds pollInterval{5};

}  // namespace

JobPool::~JobPool() {
  for (Job& job : jobs_) {
    askToStop(job);
  }
  while (!jobs_.empty()) {
    if (!collect()) {
      std::this_thread::sleep_for(pollInterval);
    }
  }
}

void JobPool::start(std::size_t id, const CommandLine& command, const std::string& logPath) {
  const FileDescriptor log(
      ::open(logPath.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!log) {
    throw fileError(logPath, "write", errno);
  }
  jobs_.reserve(jobs_.size() + 1);
  jobs_.push_back({id, spawn(command, {log.get(), log.get(), true}), Clock::now(), std::nullopt});
}

std::optional<JobPool::Finished> JobPool::wait() noexcept {
  while (InterruptGuard::pending() == 0) {
    if (const std::optional<Finished> finished = collect()) {
      return finished;
    }
    std::this_thread::sleep_for(pollInterval);
  }
  return std::nullopt;
}

void JobPool::askToStop(Job& job) noexcept {
  if (!job.askedToStop) {
    ::kill(-job.leader, SIGTERM);
    job.askedToStop = Clock::now();
  }
}

std::optional<JobPool::Finished> JobPool::collect() noexcept {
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

}  // namespace hipgauge::cli
