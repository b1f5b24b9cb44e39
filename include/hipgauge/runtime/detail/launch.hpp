#pragma once

#include <cstddef>
#include <hipgauge/detail/launch_text.hpp>
#include <hipgauge/runtime/detail/default_stream.hpp>
#include <hipgauge/runtime/detail/hip.hpp>
#include <hipgauge/runtime/detail/kernel_state.hpp>
#include <hipgauge/runtime/detail/launch_checks.hpp>
#include <hipgauge/runtime/detail/usage_report.hpp>
#include <hipgauge/runtime/detail/usage_switch.hpp>

namespace hipgauge::detail {

/// Throws if the kernel cannot be launched so.
inline bool hasBlocksToRun(const KernelState& kernel, const LaunchConfig& config) {
  if (refusalOf(kernel, config) != Refusal::none) {
    kernel.fail(ErrorCode::invalidLaunch, refusalText(kernel, config));
  }
  return config.grid.volume() != 0;
}

/// Every launch ends here, after `hasBlocksToRun()`. The kernel's device must be current, and the
/// stream's. `arguments` and `extra` are those of `hipModuleLaunchKernel`.
inline void enqueue(const KernelState& kernel, const LaunchConfig& config, hipStream_t stream,
                    void** arguments, void** extra, bool cooperative) {
  stream = streamMeant(stream);
  checkPerThreadStream(kernel, stream, cooperative);
  const PendingError pending;
  checkCapture(kernel, stream, cooperative, pending);
  if (cooperative) checkCooperative(kernel, config);
  kernel.allowShared(config.dynamicSharedBytes);
  if (usageSwitch().load(std::memory_order_relaxed)) reportUsage(kernel, config);

  const auto send = [&] {
    return cooperative ? kernel.function.launchCooperative(config, stream, arguments)
                       : kernel.function.launch(config, stream, arguments, extra);
  };
  hipError_t status = send();
  if (onNvidia && status == hipErrorInvalidValue && kernel.forgetOptIn()) {
    succeeded(status);  // A device reset has undone the opt-in.
    kernel.allowShared(config.dynamicSharedBytes);
    status = send();
  }
  if (status != hipSuccess) failHip(status, kernel.label() + ": launching " + configText(config));
}

inline void launchChecked(const KernelState& kernel, const LaunchConfig& config, hipStream_t stream,
                          void** arguments, void** extra, bool cooperative) {
  if (!hasBlocksToRun(kernel, config)) return;
  const DeviceScope scope(kernel.gpu.ordinal, kernel.gpu.hasSiblings);
  checkStreamDevice(kernel, stream);
  enqueue(kernel, config, stream, arguments, extra, cooperative);
}

inline void requireArguments(const KernelState& kernel, void** arguments) {
  if (arguments == nullptr && kernel.parameters && !kernel.parameters->empty()) {
    kernel.fail(ErrorCode::argumentMismatch,
                "it takes " + counted(kernel.parameters->size(), "argument") + ", but got none");
  }
}

inline void launchUntyped(const KernelState& kernel, const LaunchConfig& config, hipStream_t stream,
                          void** arguments, bool cooperative) {
  requireArguments(kernel, arguments);
  launchChecked(kernel, config, stream, arguments, nullptr, cooperative);
}

inline void launchPacked(const KernelState& kernel, const LaunchConfig& config, hipStream_t stream,
                         const void* arguments, std::size_t size) {
  if (kernel.function.handle == nullptr) {
    kernel.fail(ErrorCode::unsupported, "HIP takes no packed arguments for a __global__ function");
  }
  if (arguments == nullptr) size = 0;
  if (kernel.parameters) {
    // AMD's runtime ignores the size and reads on; NVIDIA's refuses a struct's trailing padding.
    const std::size_t needed = packedSize(*kernel.parameters);
    if (size < needed) {
      kernel.fail(ErrorCode::argumentMismatch, "its arguments take " + counted(needed, "byte") +
                                                   ", but the buffer has " + grouped(size));
    }
    size = needed;
  }
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, const_cast<void*>(arguments),
                   HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
  launchChecked(kernel, config, stream, nullptr, size == 0 ? nullptr : extra, false);
}

}  // namespace hipgauge::detail
