#pragma once

#include <dlfcn.h>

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

/// Throws for a failed call. `what` says what was being done.
[[noreturn]] inline void failHip(hipError_t status, std::string_view what) {
  succeeded(status);
  const int number = static_cast<int>(status);
  throw Error(ErrorCode::hip,
              std::string(what) + " failed: " + hipGetErrorName(status) + " (" +
                  std::to_string(number) + ")",
              number);
}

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

/// Whether work sent to `stream` would touch a capture. That includes the null stream while a
/// stream that synchronises with it is capturing, which HIP 5.2 cannot tell.
inline bool isCapturing(hipStream_t stream) {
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
