#pragma once

#include <cstddef>
#include <cstdint>
#include <hipgauge/detail/occupancy_text.hpp>
#include <hipgauge/explain.hpp>
#include <hipgauge/explain_launch.hpp>
#include <hipgauge/model.hpp>
#include <hipgauge/runtime/detail/kernel_state.hpp>
#include <hipgauge/runtime/detail/launch_checks.hpp>
#include <hipgauge/runtime/detail/stream_mask.hpp>
#include <optional>
#include <string>

// The model's answers, corrected by what only a live kernel knows.
namespace hipgauge::detail {

/// Cuts a persistent grid down to the blocks that are sure to be resident.
inline LaunchConfig clampToResident(const KernelState& kernel, const Work& work,
                                    LaunchConfig config) {
  if (config.grid.volume() == 0) return config;

  std::int64_t most = kernel.cooperativeGrid(static_cast<std::int64_t>(config.block.volume()),
                                             config.dynamicSharedBytes);
  if (most == 0) return {0, 0, 0, LaunchReason::doesNotFit};
  if (!kernel.trusted) {
    const int units = usableUnits(kernel.spec, kernel.model.shape(),
                                  usableMultiprocessors(kernel.spec, workSpec(work)));
    most = lesser<std::int64_t>(most, units);
  }
  config.grid = cutToClusters(config.grid, kernel.attributes.clusterDims.value_or(Dim3()),
                              static_cast<std::uint64_t>(most));
  return config.grid.x != 0 ? config : LaunchConfig{0, 0, 0, LaunchReason::partialCluster};
}

inline LaunchConfig planLaunch(const KernelState& kernel, const Work& work) {
  LaunchConfig config = chooseLaunch(kernel.spec, kernel.planning, kernel.model, work);
  if (workSpec(work).mapping == Mapping::persistent) config = clampToResident(kernel, work, config);
  return config;
}

inline std::string explainPlan(const KernelState& kernel, const Work& work) {
  const LaunchConfig config = planLaunch(kernel, work);
  if (config == selectLaunch(kernel.spec, kernel.planning, work)) {
    return explainLaunch(kernel.spec, kernel.planning, work);
  }
  if (!config.ok()) return "no launch: the runtime accepts no cooperative grid of this kernel";
  return configText(config) + ": the most that are sure to be resident, and that HIP accepts";
}

/// The work, held to the part of the device that the stream's CU mask leaves.
inline Work underMaskOf([[maybe_unused]] const KernelState& kernel,
                        [[maybe_unused]] hipStream_t stream, const Work& work) {
#if !HIPGAUGE_DETAIL_NVIDIA
  const DeviceScope scope(kernel.gpu.ordinal);
  checkStreamDevice(kernel, stream);
  if (const int units = multiprocessorsOf(stream, kernel.gpu); units != 0) {
    const int asked = usableMultiprocessors(kernel.spec, workSpec(work));
    return work.multiprocessors(asked > 0 ? lesser(asked, units) : units);
  }
#endif
  return work;
}

inline std::optional<std::size_t> sharedBudget(const KernelState& kernel, std::int64_t block,
                                               int blocks) {
  if (kernel.gpu.inTables) return dynamicSharedBudget(kernel.spec, kernel.planning, block, blocks);
  if (blocks < 1 || kernel.occupancy(block, 0).blocks < blocks) return std::nullopt;
  std::size_t fits = 0;
  for (std::size_t tooMuch = kernel.mostDynamicShared + 1; tooMuch - fits > 1;) {
    const std::size_t middle = fits + (tooMuch - fits) / 2;
    (kernel.occupancy(block, middle).blocks >= blocks ? fits : tooMuch) = middle;
  }
  return fits;
}

inline std::string explainOccupancy(const KernelState& kernel, std::int64_t block,
                                    std::size_t dynamicShared) {
  const Occupancy now = kernel.occupancy(block, dynamicShared);
  if (kernel.trusted || (now.blocks == 0 && now.caveat != Caveat::fromRuntime)) {
    return explain(kernel.spec, kernel.planning, block, dynamicShared);
  }
  return occupancyText(now) + "; " + caveatText(now);
}

}  // namespace hipgauge::detail
