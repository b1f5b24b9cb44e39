#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <hipgauge/runtime/detail/hip.hpp>
#include <memory>
#include <thread>
#include <type_traits>
#include <vector>

namespace hipgauge::detail {

/// Keeps a stream from starting while the host queues work behind it. Otherwise a kernel of a few
/// microseconds ends before the next is queued, and the events time the host.
class StreamHold {
 public:
  explicit StreamHold(hipStream_t stream) {
    // The callback owns a share of the flag, since after an error it may run later, or never.
    auto share = std::make_unique<Flag>(released_);
    if (succeeded(hipStreamAddCallback(stream, &wait, share.get(), 0))) {
      [[maybe_unused]] const Flag* const ownedByCallback = share.release();
    }
  }
  StreamHold(const StreamHold&) = delete;
  StreamHold& operator=(const StreamHold&) = delete;
  ~StreamHold() { released_->store(true); }

 private:
  using Flag = std::shared_ptr<std::atomic<bool>>;

  /// It gives up soon, because the caller's reset may itself wait for the stream.
  static void wait(hipStream_t /*stream*/, hipError_t /*status*/, void* share) {
    const std::unique_ptr<Flag> released(static_cast<Flag*>(share));
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    while (!(*released)->load() && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::yield();
    }
  }

  Flag released_ = std::make_shared<std::atomic<bool>>(false);
};

/// Times launches on a stream of the current device with HIP events.
class EventTimer {
 public:
  /// `reset` may be empty. If not, it follows every launch, outside the timed span.
  EventTimer(hipStream_t stream, const std::function<void(hipStream_t)>& reset)
      : stream_(stream), reset_(reset) {}

  /// After one launch to warm up, the microseconds per launch in each of `samples` samples.
  std::vector<double> sample(const std::function<void()>& launch, int samples, int launches) {
    const auto count = static_cast<std::size_t>(samples);
    while (events_.size() < 2 * count) {
      hipEvent_t event = nullptr;
      checkHip(createTimingEvent(&event), "hipEventCreate");
      events_.push_back(Event(event));
    }
    {
      const StreamHold hold(stream_);
      launch();
      if (reset_) reset_(stream_);
      for (std::size_t i = 0; i < count; ++i) {
        checkHip(hipEventRecord(events_[2 * i].get(), stream_), "hipEventRecord");
        for (int k = 0; k < launches; ++k) launch();
        checkHip(hipEventRecord(events_[2 * i + 1].get(), stream_), "hipEventRecord");
        if (reset_) reset_(stream_);
      }
    }
    checkHip(hipStreamSynchronize(stream_), "running a launch to time it");

    std::vector<double> microseconds;
    for (std::size_t i = 0; i < count; ++i) {
      float milliseconds = 0;
      checkHip(hipEventElapsedTime(&milliseconds, events_[2 * i].get(), events_[2 * i + 1].get()),
               "hipEventElapsedTime");
      microseconds.push_back(1000 * static_cast<double>(milliseconds) / launches);
    }
    return microseconds;
  }

 private:
  struct DestroyEvent {
    void operator()(hipEvent_t event) const noexcept { succeeded(hipEventDestroy(event)); }
  };
  using Event = std::unique_ptr<std::remove_pointer_t<hipEvent_t>, DestroyEvent>;

  PendingError pending_;
  RelaxedCapture relaxed_;  // Another stream may be capturing. It outlives the events.
  hipStream_t stream_;
  const std::function<void(hipStream_t)>& reset_;
  std::vector<Event> events_;
};

}  // namespace hipgauge::detail
