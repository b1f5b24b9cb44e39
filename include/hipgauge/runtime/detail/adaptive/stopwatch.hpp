#pragma once

#include <hipgauge/runtime/detail/hip.hpp>

namespace hipgauge::detail {

/// Tells one life of the current device from the next. NVIDIA's events end with their context, as
/// at `hipDeviceReset`, and may crash the driver after that. AMD's outlive a reset.
inline unsigned long long contextSerial() noexcept {
  unsigned long long serial = 0;
#if HIPGAUGE_DETAIL_NVIDIA
  static auto* const getId =
      optionalFunction<CUresult(CUcontext, unsigned long long*)>("cuCtxGetId");
  if (getId != nullptr) getId(nullptr, &serial);
#endif
  return serial;
}

/// Two events around a launch, on the current device. Nothing here waits. Its owner calls
/// `release()`, since only the owner can tell whether HIP is still there.
class Stopwatch {
 public:
  enum class Reading { ready, notYet, broken };

  /// Whether `stream` can take events. HIP 5.2 takes the per-thread stream for an address.
  static bool suits(hipStream_t stream) {
    return stream != hipStreamPerThread || !amdRuntimeBefore(5, 6);
  }

  [[nodiscard]] bool start(hipStream_t stream) {
    if (const unsigned long long context = contextSerial(); context != context_) {
      *this = Stopwatch();
      context_ = context;
    }
    stream_ = stream;
    return (start_ != nullptr || succeeded(createTimingEvent(&start_))) &&
           (stop_ != nullptr || succeeded(createTimingEvent(&stop_))) &&
           succeeded(hipEventRecord(start_, stream));
  }

  [[nodiscard]] bool stop() const noexcept { return succeeded(hipEventRecord(stop_, stream_)); }

  /// Not by `hipEventQuery`, which ends a capture that has begun on the event's stream since.
  [[nodiscard]] Reading read(double& microseconds) const noexcept {
    if (contextSerial() != context_) return Reading::broken;
    float milliseconds = 0;
    const hipError_t status = hipEventElapsedTime(&milliseconds, start_, stop_);
    microseconds = 1000 * static_cast<double>(milliseconds);
    if (succeeded(status) && milliseconds >= 0) return Reading::ready;
    return status == hipErrorNotReady ? Reading::notYet : Reading::broken;
  }

  void release() noexcept {
    if (contextSerial() == context_) {
      if (start_ != nullptr) succeeded(hipEventDestroy(start_));
      if (stop_ != nullptr) succeeded(hipEventDestroy(stop_));
    }
    *this = Stopwatch();
  }

  [[nodiscard]] bool holdsEvents() const noexcept { return start_ != nullptr; }
  [[nodiscard]] hipStream_t stream() const noexcept { return stream_; }

 private:
  hipEvent_t start_ = nullptr;
  hipEvent_t stop_ = nullptr;
  hipStream_t stream_ = nullptr;
  unsigned long long context_ = 0;
};

}  // namespace hipgauge::detail
