#pragma once

#include <cstdint>
#include <hipgauge/detail/config.hpp>
#include <hipgauge/detail/launch_text.hpp>
#include <hipgauge/detail/occupancy_text.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/model.hpp>
#include <hipgauge/runtime/detail/hip.hpp>
#include <hipgauge/runtime/detail/kernel_state.hpp>
#include <string>

// What HIP would fail on obscurely, or let through.
namespace hipgauge::detail {

enum class Refusal {
  none,
  noBlock,
  requiredBlock,
  threads,
  blockShape,
  shared,
  grid,
  gridThreads,
  cluster
};

constexpr bool within(const Dim3& extent, const Dim3& limit) noexcept {
  return extent.x <= limit.x && extent.y <= limit.y && extent.z <= limit.z;
}

/// The threads along the grid's longest side.
constexpr std::uint64_t longestSide(const LaunchConfig& config) noexcept {
  return greater(std::uint64_t{config.grid.x} * config.block.x,
                 greater(std::uint64_t{config.grid.y} * config.block.y,
                         std::uint64_t{config.grid.z} * config.block.z));
}

inline Refusal refusalOf(const KernelState& kernel, const LaunchConfig& config) noexcept {
  const std::optional<Dim3>& required = kernel.attributes.requiredBlock;
  if (!config.ok()) return Refusal::noBlock;
  if (required && required->volume() != 0 && *required != config.block)
    return Refusal::requiredBlock;
  if (config.block.volume() > kernel.mostThreads) return Refusal::threads;
  if (!within(config.block, kernel.gpu.largestBlock)) return Refusal::blockShape;
  if (kernel.model.totalShared(config.dynamicSharedBytes) > kernel.gpu.sharedBytesPerBlock) {
    return Refusal::shared;
  }
  // AMD's dispatch packet counts each side's threads in 32 bits, and HIP lets y and z wrap.
  if (!onNvidia && longestSide(config) > UINT32_MAX) return Refusal::gridThreads;
  const std::optional<Dim3>& cluster = kernel.attributes.clusterDims;
  if (cluster && config.grid.volume() != 0 &&
      cutToClusters(config.grid, *cluster, allBlocks) != config.grid) {
    return Refusal::cluster;
  }
  return within(config.grid, kernel.gpu.largestGrid) ? Refusal::none : Refusal::grid;
}

HIPGAUGE_DETAIL_BEGIN_SELDOM_RUN

/// Why the kernel cannot be launched so, with the limit and the value. Empty if it can.
inline std::string refusalText(const KernelState& kernel, const LaunchConfig& config) {
  const auto block = [&] { return "a block of " + extentText(config.block) + " threads"; };
  switch (refusalOf(kernel, config)) {
    case Refusal::none: break;
    case Refusal::noBlock:
      return config.reason == LaunchReason::given
                 ? block() + " is empty: each side needs at least 1"
                 : std::string("selectLaunch() found no launch: ") + reasonText(config.reason);
    case Refusal::requiredBlock:
      return block() + " is not the kernel's required " +
             extentText(kernel.attributes.requiredBlock.value_or(Dim3()));
    case Refusal::threads:
      return config.block.volume() > static_cast<std::uint64_t>(kernel.model.launchBound())
                 ? block() + " is over the kernel's launch bound of " +
                       grouped(kernel.model.launchBound())
                 : registerMisfitText(kernel.spec, kernel.planning,
                                      static_cast<std::int64_t>(config.block.volume()));
    case Refusal::blockShape:
      return block() + " is over the device's limit of " + extentText(kernel.gpu.largestBlock);
    case Refusal::shared:
      return grouped(kernel.model.totalShared(config.dynamicSharedBytes)) +
             " bytes of shared memory (" + grouped(kernel.attributes.sharedSizeBytes) +
             " static, " + grouped(config.dynamicSharedBytes) + " dynamic) are over the " +
             grouped(kernel.gpu.sharedBytesPerBlock) + " that a block can have";
    case Refusal::grid:
      return "a grid of " + extentText(config.grid) + " blocks is over the device's limit of " +
             extentText(kernel.gpu.largestGrid);
    case Refusal::gridThreads:
      return "a grid of " + configText({config.grid, config.block}) + " has " +
             grouped(longestSide(config)) + " threads along one side, over the limit of " +
             grouped(UINT32_MAX);
    case Refusal::cluster:
      return "a grid of " + extentText(config.grid) + " blocks is not made of whole clusters of " +
             extentText(kernel.attributes.clusterDims.value_or(Dim3()));
  }
  return {};
}

HIPGAUGE_DETAIL_END_SELDOM_RUN

/// Refuses a stream of another device, on which HIP 5.2 crashes. NVIDIA's driver checks for itself.
inline void checkStreamDevice([[maybe_unused]] const KernelState& kernel,
                              [[maybe_unused]] hipStream_t stream) {
#if !HIPGAUGE_DETAIL_NVIDIA
  // The null, legacy and per-thread streams are 0, 1 and 2, and follow the current device.
  if (!kernel.gpu.hasSiblings || reinterpret_cast<std::uintptr_t>(stream) <= 2) return;
  const int owner = hipGetStreamDeviceId(stream);
  if (owner >= 0 && owner != kernel.gpu.ordinal) {
    kernel.fail(ErrorCode::invalidLaunch, "it belongs to device " + grouped(kernel.gpu.ordinal) +
                                              ", but the stream to device " + grouped(owner));
  }
#endif
}

/// HIP 5.2 takes the per-thread stream's constant for an address, except in `hipLaunchKernel`.
inline void checkPerThreadStream(const KernelState& kernel, hipStream_t stream, bool cooperative) {
  if (onNvidia || stream != hipStreamPerThread || !amdRuntimeBefore(5, 6)) return;
  if (kernel.function.handle != nullptr || cooperative) {
    kernel.fail(ErrorCode::unsupported, "this launch on hipStreamPerThread needs HIP 5.6 or later");
  }
}

/// Refuses a launch that AMD's runtime would run at once in spite of a capture.
inline void checkCapture(const KernelState& kernel, hipStream_t stream, bool cooperative,
                         const PendingError& kept) {
  if (onNvidia) return;
  const bool fromModule = kernel.function.handle != nullptr;
  const bool uncaptured = cooperative
                              ? (fromModule ? amdRuntimeBefore(7, 2) : amdRuntimeBefore(6, 4))
                              : fromModule && amdRuntimeBefore(5, 6);
  const bool wouldRun = stream == nullptr || uncaptured;
  if (!wouldRun || !isCapturing(stream, kept)) return;
  if (stream == nullptr) {
    kernel.fail(
        ErrorCode::invalidLaunch,
        "the null stream cannot be used while a stream is being captured; pass that stream");
  }
  kernel.fail(
      ErrorCode::unsupported,
      cooperative
          ? "the stream is being captured, and this HIP cannot capture a cooperative launch "
            "(6.4 can for a __global__ function, and 7.2 for a module's kernel)"
          : "the stream is being captured, and HIP before 5.6 would run a module's "
            "kernel at once instead");
}

inline void checkCooperative(const KernelState& kernel, const LaunchConfig& config) {
  if (!kernel.gpu.cooperativeLaunch) {
    kernel.fail(ErrorCode::unsupported, printable(kernel.gpu.name) + " has no cooperative launch");
  }
  if (!kernel.function.offersCooperativeLaunch()) {
    kernel.fail(ErrorCode::unsupported,
                "a cooperative launch of a module's kernel needs HIP 5.5 or later");
  }
  if (!kernel.runtimeCanCount()) {
    kernel.fail(ErrorCode::unsupported, "HIP before 5.7 crashes on an empty cooperative kernel");
  }
  const std::int64_t most = kernel.cooperativeGrid(static_cast<std::int64_t>(config.block.volume()),
                                                   config.dynamicSharedBytes);
  if (config.grid.volume() > static_cast<std::uint64_t>(most)) {
    kernel.fail(ErrorCode::invalidLaunch, "a cooperative grid of " + configText(config) +
                                              " is over the " + grouped(most) +
                                              " that are sure to be resident at once");
  }
}

}  // namespace hipgauge::detail
