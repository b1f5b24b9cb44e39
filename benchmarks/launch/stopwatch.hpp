// Times launches on the GPU. It shares no code with the tuner, which it judges.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <hipgauge/hipgauge.hpp>
#include <launch_kernels.hpp>
#include <numeric>
#include <vector>

#include "../../examples/device_array.hpp"

namespace bench {

using Launch = std::function<void()>;

inline hipgauge::Module loadKernels() {
  return hipgauge::Module::fromImage(launch_kernels.data(), launch_kernels.size());
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

class Stopwatch {
 public:
  Stopwatch() : hold_(loadKernels().kernel<long long>("holdStream")) {
    mustSucceed(hipStreamCreate(&stream_));
    for (hipEvent_t& event : events_) mustSucceed(hipEventCreate(&event));
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    for (hipEvent_t event : events_) static_cast<void>(hipEventDestroy(event));
    static_cast<void>(hipStreamDestroy(stream_));
  }

  [[nodiscard]] hipStream_t stream() const { return stream_; }

  /// Each launch's microseconds. All are timed once, and those within a factor of two properly.
  std::vector<double> survey(const std::vector<Launch>& launches) {
    std::vector<double> times;
    times.reserve(launches.size());
    for (const Launch& launch : launches) times.push_back(sample(launch, 1, 1));
    const double least = *std::min_element(times.begin(), times.end());
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (times[i] < 2 * least) times[i] = sample(launches[i], batchFor(least), 3);
    }
    return times;
  }

  /// The index of the fastest launch: the survey's best six are timed again, in turns.
  std::size_t fastest(const std::vector<Launch>& launches) {
    std::vector<double> times = survey(launches);
    std::vector<std::size_t> order(times.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](auto a, auto b) { return times[a] < times[b]; });
    std::vector<Launch> leaders;
    for (std::size_t i = 0; i < order.size() && i < 6; ++i) leaders.push_back(launches[order[i]]);
    times = inTurns(leaders);
    return order[static_cast<std::size_t>(std::min_element(times.begin(), times.end()) -
                                          times.begin())];
  }

  /// Fresh microseconds for each launch: the median of several turns, so that drift hits all alike.
  std::vector<double> inTurns(const std::vector<Launch>& launches, int turnCount = 7) {
    const int batch = batchFor(sample(launches.front(), 1, 3));
    std::vector<std::vector<double>> turns(launches.size());
    for (int turn = 0; turn < turnCount; ++turn) {
      for (std::size_t i = 0; i < launches.size(); ++i) {
        turns[i].push_back(sample(launches[i], batch, 3));
      }
    }
    std::vector<double> times(turns.size());
    std::transform(turns.begin(), turns.end(), times.begin(), median);
    return times;
  }

 private:
  static int batchFor(double microseconds) {
    return static_cast<int>(std::clamp(300 / std::max(microseconds, 1.0), 1.0, 20.0));
  }

  /// A spinning kernel holds the stream while the launches are queued, so the host is not timed.
  double sample(const Launch& launch, int batch, std::size_t samples) {
    constexpr long long cyclesPerCall = 8000;
    hold_.launch({1, 1}, stream_,
                 cyclesPerCall * ((batch + 1) * static_cast<long long>(samples) + 6));
    if (samples > 1) launch();
    mustSucceed(hipEventRecord(events_[0], stream_));
    for (std::size_t i = 1; i <= samples; ++i) {
      for (int k = 0; k < batch; ++k) launch();
      mustSucceed(hipEventRecord(events_.at(i), stream_));
    }
    mustSucceed(hipStreamSynchronize(stream_));
    std::vector<double> times;
    for (std::size_t i = 0; i < samples; ++i) {
      float milliseconds = 0;
      mustSucceed(hipEventElapsedTime(&milliseconds, events_.at(i), events_.at(i + 1)));
      times.push_back(1000.0 * milliseconds / batch);
    }
    return median(times);
  }

  hipgauge::Kernel<long long> hold_;
  hipStream_t stream_ = nullptr;
  std::array<hipEvent_t, 4> events_{};
};

}  // namespace bench
