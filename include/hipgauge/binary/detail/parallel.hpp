#pragma once

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <cstddef>
#include <exception>
#include <mutex>
#include <vector>

namespace hipgauge::detail {

/// How many cores this process may use, up to `most`.
[[nodiscard]] inline unsigned usableCores(unsigned most) noexcept {
  cpu_set_t cores;
  if (::sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  const auto count = static_cast<unsigned>(CPU_COUNT(&cores));
  return count < most ? count : most;
}

/// Calls `task(i)` for each `i` below `count`, on up to `threads` threads including this one. If
/// tasks throw, the exception is that of the lowest `i`, as it would be on one thread.
template <class Task>
void parallelFor(std::size_t count, unsigned threads, const Task& task) {
  std::atomic<std::size_t> next{0};
  std::mutex mutex;
  std::size_t failedAt = count;
  std::exception_ptr failure;
  auto work = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        task(i);
      } catch (...) {
        next = count;
        const std::lock_guard<std::mutex> lock(mutex);
        if (i > failedAt) return;
        failedAt = i;
        failure = std::current_exception();
      }
    }
  };

  // Not std::thread, which every file that includes the library would take longer to compile.
  const auto start = [](void* shared) -> void* {
    (*static_cast<decltype(work)*>(shared))();
    return nullptr;
  };
  std::vector<pthread_t> helpers(threads < count ? threads : count);
  std::size_t started = 0;  // If no more can start, these do it all.
  while (started + 1 < helpers.size() &&
         ::pthread_create(&helpers[started], nullptr, start, &work) == 0)
    ++started;
  work();
  while (started > 0) ::pthread_join(helpers[--started], nullptr);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace hipgauge::detail
