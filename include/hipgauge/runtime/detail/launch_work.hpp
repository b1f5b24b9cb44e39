#pragma once

#include <hipgauge/runtime/detail/kernel_state.hpp>
#include <hipgauge/runtime/detail/launch.hpp>
#include <hipgauge/runtime/detail/planning.hpp>
#include <hipgauge/runtime/untyped_kernel.hpp>

namespace hipgauge::detail {

/// Chooses a launch and queues it. The kernel's device must be current, and the stream's.
inline LaunchConfig launchWork(const UntypedKernel& kernel, const Work& work, hipStream_t stream,
                               void** arguments) {
  const KernelState& state = stateOf(kernel);
  // Asking for the mask takes time, and only a persistent grid can be wrong without it.
  const bool persistent = workSpec(work).mapping == Mapping::persistent;
  const LaunchConfig config =
      persistent ? planLaunch(state, underMaskOf(state, stream, work)) : planLaunch(state, work);
  if (!config.ok()) state.fail(ErrorCode::invalidLaunch, explainPlan(state, work));
  if (hasBlocksToRun(state, config)) enqueue(state, config, stream, arguments, nullptr, false);
  return config;
}

}  // namespace hipgauge::detail
