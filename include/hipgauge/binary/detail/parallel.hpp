#pragma once

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <cstddef>
#include <exception>
#include <vector>

// Plain pthreads: <thread> alone would take a fifth of the headers' compile-time budget.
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
  struct Worker {
    const Task* task;
    std::size_t count;
    std::atomic<std::size_t>* next;
    pthread_t thread{};
    std::size_t failedAt = 0;
    std::exception_ptr failure = nullptr;

    static void* run(void* self) noexcept {
      Worker& worker = *static_cast<Worker*>(self);
      for (std::size_t i = (*worker.next)++; i < worker.count; i = (*worker.next)++) {
        try {
          (*worker.task)(i);
        } catch (...) {
          worker.failedAt = i;
          worker.failure = std::current_exception();
          *worker.next = worker.count;
        }
      }
      return nullptr;
    }
  };

  if (count == 0) return;
  std::atomic<std::size_t> next{0};
  std::vector<Worker> workers(threads < count ? threads : count, Worker{&task, count, &next});
  std::size_t started = 1;
  while (started < workers.size() &&
         ::pthread_create(&workers[started].thread, nullptr, Worker::run, &workers[started]) == 0) {
    ++started;
  }
  Worker::run(workers.data());
  const Worker* first = workers.data();
  for (std::size_t i = 1; i < started; ++i) {
    const Worker& worker = workers[i];
    ::pthread_join(worker.thread, nullptr);
    if (worker.failure && (!first->failure || worker.failedAt < first->failedAt)) first = &worker;
  }
  if (first->failure) std::rethrow_exception(first->failure);
}

}  // namespace hipgauge::detail
