#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <hipgauge/detail/config.hpp>
#include <hipgauge/error.hpp>
#include <hipgauge/runtime/detail/hip_api.hpp>
#include <string>
#include <string_view>

namespace hipgauge::detail {

inline constexpr bool onNvidia = HIPGAUGE_DETAIL_NVIDIA != 0;

/// Whether one of our own calls succeeded. If not, its status is taken out of
/// `hipGetLastError()`, where the application's checks would blame their own code for it.
inline bool succeeded(hipError_t status) noexcept {
  if (status == hipSuccess) return true;
  if (hipPeekAtLastError() == status) static_cast<void>(hipGetLastError());
  return false;
}

HIPGAUGE_DETAIL_BEGIN_SELDOM_RUN

/// Throws for a failed call. `what` says what was being done.
[[noreturn]] inline void failHip(hipError_t status, std::string_view what) {
  succeeded(status);
  const int number = static_cast<int>(status);
  throw Error(ErrorCode::hip,
              std::string(what) + " failed: " + hipGetErrorName(status) + " (" +
                  std::to_string(number) + ")",
              number);
}

HIPGAUGE_DETAIL_END_SELDOM_RUN

inline void checkHip(hipError_t status, const char* what) {
  if (status != hipSuccess) failHip(status, what);
}

/// A function that only newer runtimes have, and that our headers may not declare. Null if absent.
template <class Signature>
Signature* optionalFunction(const char* name) noexcept {
  return reinterpret_cast<Signature*>(::dlsym(RTLD_DEFAULT, name));
}

/// Whether the AMD runtime in this process, which need not be that of the headers, is older.
inline bool amdRuntimeBefore(int major, int minor) {
  static const int version = [] {
    int number = 0;
    checkHip(hipRuntimeGetVersion(&number), "hipRuntimeGetVersion");
    return number;
  }();
  return !onNvidia && version < major * 10'000'000 + minor * 100'000;
}

/// Set once the process has begun to exit. HIP may be gone by the time a static Module is
/// destroyed, so from then on nothing is unloaded.
inline std::atomic<bool> processIsExiting{false};

/// Call after HIP has started: exit handlers run in reverse, so ours then runs before HIP's.
inline void watchForExit() {
  [[maybe_unused]] static const int registered = std::atexit([] { processIsExiting.store(true); });
}

/// Lets this thread make the calls that a capture in global mode forbids to every thread, such as
/// unloading a module or waiting for another stream. Without it they fail, and end that capture.
class RelaxedCapture {
 public:
  RelaxedCapture() noexcept : exchanged_(exchange()) {}
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() {
    if (exchanged_) exchange();
  }

 private:
  bool exchange() noexcept {
#if HIPGAUGE_DETAIL_NVIDIA
    return succeeded(hipCUDAErrorTohipError(cudaThreadExchangeStreamCaptureMode(&mode_)));
#else
    return succeeded(hipThreadExchangeStreamCaptureMode(&mode_));
#endif
  }

#if HIPGAUGE_DETAIL_NVIDIA
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
#else
  hipStreamCaptureMode mode_ = hipStreamCaptureModeRelaxed;
#endif
  bool exchanged_;
};

/// Keeps an error that the application has yet to collect, which HIP 7 holds until another call
/// fails. If one of ours does, the error is raised again. HIP has no call that sets one, so only
/// the codes that a harmless call can provoke come back as they were, and the rest as
/// `hipErrorInvalidValue`.
class PendingError {
 public:
  PendingError()
      : pending_(onNvidia || amdRuntimeBefore(7, 0) ? hipSuccess : hipPeekAtLastError()) {}
  PendingError(const PendingError&) = delete;
  PendingError& operator=(const PendingError&) = delete;
  ~PendingError() {
    if (pending_ != hipSuccess && hipPeekAtLastError() != pending_) raise();
  }

 private:
  [[gnu::cold]] void raise() const noexcept {
    const RelaxedCapture relaxed;
    int number = 0;
    void* memory = nullptr;
    if (pending_ == hipErrorOutOfMemory) {
      static_cast<void>(hipMalloc(&memory, PTRDIFF_MAX));
    } else if (pending_ == hipErrorInvalidDevice) {
      static_cast<void>(hipDeviceGetAttribute(&number, hipDeviceAttributeWarpSize, -1));
    } else {
      static_cast<void>(hipGetDeviceCount(nullptr));
    }
  }

  hipError_t pending_;
};

/// An event that is only timed. The fence that it leaves out would flush the caches between
/// launches, and add to their time.
inline hipError_t createTimingEvent(hipEvent_t* event) {
  constexpr unsigned disableSystemFence = 0x20000000;  // Older headers lack the name.
  return hipEventCreateWithFlags(event,
                                 onNvidia || amdRuntimeBefore(5, 7) ? 0 : disableSystemFence);
}

/// Whether work sent to `stream` would touch a capture. That includes the null stream while a
/// stream that synchronises with it is capturing, which HIP 5.2 cannot tell.
/// The call can fail, so it needs a `PendingError`; a caller that has one saves the time of
/// another.
inline bool isCapturing(hipStream_t stream, const PendingError& /*kept*/ = PendingError()) {
  hipStreamCaptureStatus capture = hipStreamCaptureStatusNone;
#if HIPGAUGE_DETAIL_NVIDIA  // HIP 5.2 wraps this call only for nvcc.
  const hipError_t status = hipCUDAErrorTohipError(cudaStreamIsCapturing(stream, &capture));
#else  // HIP 5.2's hipStreamIsCapturing crashes on the per-thread stream.
  unsigned long long id = 0;
  const hipError_t status = stream == hipStreamPerThread
                                ? hipStreamGetCaptureInfo(stream, &capture, &id)
                                : hipStreamIsCapturing(stream, &capture);
#endif
  if (succeeded(status)) return capture != hipStreamCaptureStatusNone;
  if (status == hipErrorStreamCaptureImplicit) return true;
  failHip(status, "hipStreamIsCapturing");
}

#if HIPGAUGE_DETAIL_NVIDIA

/// Makes a device current on this thread for a while. The driver's calls need a context, which a
/// new thread does not have, and pushing one leaves the runtime's current device as it was.
class DeviceScope {
 public:
  explicit DeviceScope(int ordinal, bool /*hasSiblings*/ = true) : device_(ordinal) {
    CUdevice current = -1;
    if (cuCtxGetDevice(&current) != CUDA_SUCCESS || current != device_) push();
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() {
    CUcontext popped = nullptr;
    if (pushed_) cuCtxPopCurrent(&popped);
    if (borrowed_) cuDevicePrimaryCtxRelease(device_);
  }

 private:
  void push() {
    unsigned flags = 0;
    int active = 0;
    CUcontext context = nullptr;
    checkHip(hipDevicePrimaryCtxGetState(device_, &flags, &active), "hipDevicePrimaryCtxGetState");
    checkHip(hipDevicePrimaryCtxRetain(&context, device_), "hipDevicePrimaryCtxRetain");
    // The first reference stays, or the context would end with this scope.
    borrowed_ = active != 0;
    checkHip(hipCtxPushCurrent(context), "hipCtxPushCurrent");
    pushed_ = true;
  }

  CUdevice device_;
  bool pushed_ = false;
  bool borrowed_ = false;
};

#else

/// Makes a device current on this thread for a while. HIP 5.2 crashes when a module is used
/// while another device is current.
class DeviceScope {
 public:
  explicit DeviceScope(int ordinal, bool hasSiblings = true) {
    if (!hasSiblings) return;  // The only GPU is always the current one.
    checkHip(hipGetDevice(&previous_), "hipGetDevice");
    switched_ = previous_ != ordinal;
    if (switched_) checkHip(hipSetDevice(ordinal), "hipSetDevice");
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() {
    if (switched_) succeeded(hipSetDevice(previous_));
  }

 private:
  int previous_ = 0;
  bool switched_ = false;
};

#endif

}  // namespace hipgauge::detail
