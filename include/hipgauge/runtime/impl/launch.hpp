#pragma once

#include <hipgauge/runtime/detail/adaptive/kernel_call.hpp>
#include <hipgauge/runtime/detail/function_registry.hpp>
#include <hipgauge/runtime/detail/launch_work.hpp>
#include <hipgauge/runtime/launch.hpp>

namespace hipgauge::detail {

/// Calls `send` with the function's kernel on the stream's device, which is current meanwhile.
template <class Send>
LaunchConfig launchOnItsDevice(const void* address, [[maybe_unused]] hipStream_t stream,
                               const Send& send) {
  static const bool severalGpus = Device::count() != 1;
  int current = 0;
  if (severalGpus) checkHip(hipGetDevice(&current), "finding a GPU");
  int ordinal = current;
#if !HIPGAUGE_DETAIL_NVIDIA  // CUDA refuses another device's stream, and AMD's runtime follows it.
  if (severalGpus && reinterpret_cast<std::uintptr_t>(stream) > 2) {
    if (const int owner = hipGetStreamDeviceId(stream); owner >= 0) ordinal = owner;
  }
#endif
  const UntypedKernel& kernel = FunctionRegistry::kernelAt(address, ordinal);
  if (ordinal == current) return send(kernel);
  const DeviceScope scope(ordinal);
  return send(kernel);
}

HIPGAUGE_DETAIL_INLINE LaunchConfig launchGlobalFunction(const void* address, const Work& work,
                                                         hipStream_t stream, void** arguments) {
  return launchOnItsDevice(address, stream, [&](const UntypedKernel& kernel) {
    return launchWork(stateOf(kernel), work, stream, arguments);
  });
}

HIPGAUGE_DETAIL_INLINE LaunchConfig learnFromGlobalFunction(const void* address, const Work& work,
                                                            hipStream_t stream, void** arguments) {
  return launchOnItsDevice(address, stream, [&](const UntypedKernel& kernel) {
    return launchAdaptiveWork(kernel, stateOf(kernel), work, stream, arguments);
  });
}

}  // namespace hipgauge::detail
