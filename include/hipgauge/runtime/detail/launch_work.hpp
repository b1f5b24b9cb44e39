#pragma once

#include <hipgauge/runtime/detail/kernel_state.hpp>
#include <hipgauge/runtime/detail/launch.hpp>
#include <hipgauge/runtime/detail/planning.hpp>

namespace hipgauge::detail {

/// Asking for a stream's CU mask takes time, and only a persistent grid can be wrong without it.
inline bool needsMask(const Work& work) noexcept {
  return workSpec(work).mapping == Mapping::persistent;
}

/// The model's launch. Throws if there is none.
inline LaunchConfig requireLaunch(const KernelState& kernel, const Work& work) {
  const LaunchConfig config = planLaunch(kernel, work);
  if (!config.ok()) kernel.fail(ErrorCode::invalidLaunch, explainPlan(kernel, work));
  return config;
}

/// If the kernel has lately had the same work, queues the same launch and sets `config` to it.
inline bool launchAgain(const KernelState& kernel, const Work& work, hipStream_t stream,
                        void** arguments, LaunchConfig& config) {
  if (!kernel.recent.find(work, config)) return false;
  enqueue(kernel, config, stream, arguments, nullptr, false);
  return true;
}

[[gnu::noinline]] inline LaunchConfig launchNewWork(const KernelState& kernel, const Work& work,
                                                    hipStream_t stream, void** arguments) {
  const LaunchConfig config = needsMask(work)
                                  ? requireLaunch(kernel, underMaskOf(kernel, stream, work))
                                  : requireLaunch(kernel, work);
  if (hasBlocksToRun(kernel, config)) enqueue(kernel, config, stream, arguments, nullptr, false);
  kernel.recent.keep(work, config);
  return config;
}

/// Chooses a launch and queues it. The kernel's device must be current, and the stream's.
inline LaunchConfig launchWork(const KernelState& kernel, const Work& work, hipStream_t stream,
                               void** arguments) {
  LaunchConfig config;
  if (launchAgain(kernel, work, stream, arguments, config)) return config;
  return launchNewWork(kernel, work, stream, arguments);
}

}  // namespace hipgauge::detail
