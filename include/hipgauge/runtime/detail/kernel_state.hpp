#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <hipgauge/binary/demangle.hpp>
#include <hipgauge/binary/kernel_info.hpp>
#include <hipgauge/detail/printable.hpp>
#include <hipgauge/error.hpp>
#include <hipgauge/model.hpp>
#include <hipgauge/runtime/detail/device_facts.hpp>
#include <hipgauge/runtime/detail/kernel_code.hpp>
#include <hipgauge/runtime/detail/native_function.hpp>
#include <hipgauge/runtime/detail/occupancy_table.hpp>
#include <hipgauge/runtime/detail/parameters.hpp>
#include <hipgauge/runtime/detail/recent_launches.hpp>
#include <hipgauge/runtime/device.hpp>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace hipgauge::detail {

/// What a kernel is made from. Only the function and its device are always known.
struct ResolvedKernel {
  NativeFunction function;
  Device device;
  std::string name;
  KernelAttributes stated;  ///< The four fields, from HIP.
  std::optional<KernelInfo> info = std::nullopt;
  std::shared_ptr<const KernelCode> code = nullptr;
};

/// What a kernel's adaptive launches have learnt. Only they compile the class that does it.
class Learned {
 public:
  Learned() = default;
  Learned(const Learned&) = delete;
  Learned& operator=(const Learned&) = delete;
  virtual ~Learned() = default;
};

/// Everything that the copies of one kernel share. All that can be is worked out here, once, so
/// that a query or a launch only reads it. Construct it while the device is current.
class KernelState : public ResolvedKernel {
 public:
  explicit KernelState(ResolvedKernel source)
      : ResolvedKernel(std::move(source)),
        gpu(factsOf(device)),
        attributes(mergedAttributes()),
        planning(gpu.inTables ? attributes : withoutRegisters(attributes)),
        parameters(info ? parametersOf(*info) : parametersOf(function)),
        spec{gpu.spec.name, targetForThisKernel(), gpu.spec.computeUnits},
        model(spec, planning),
        trusted(gpu.inTables && (onNvidia || attributes.allocatedVgprs)),
        mostThreads(mostThreadsThatRun()),
        mostDynamicShared(gpu.sharedBytesPerBlock -
                          lesser(gpu.sharedBytesPerBlock, attributes.sharedSizeBytes)) {
    if (!gpu.inTables) return;
    const int required = requiredThreadsOf(attributes);
    table.smallest = greater(required, 1);
    table.largest = required != 0 ? lesser(required, model.launchBound()) : model.launchBound();
    for (int block = table.largest; block >= table.smallest; block -= OccupancyTable::stride) {
      table.rows[(block - 1) / OccupancyTable::stride] = computeOccupancy(block, 0);
    }
  }

  ~KernelState() { delete learned.load(); }

  [[nodiscard]] Occupancy occupancy(std::int64_t block, std::size_t dynamicShared) const {
    return table.covers(block, dynamicShared) ? table.at(block)
                                              : computeOccupancy(block, dynamicShared);
  }

  /// Before HIP 5.7, occupancy queries divide by the number of VGPRs, and an empty kernel has none.
  [[nodiscard]] bool runtimeCanCount() const {
    return attributes.numRegs > 0 || !amdRuntimeBefore(5, 7);
  }

  /// Blocks per multiprocessor, as the runtime counts them.
  [[nodiscard]] int runtimeBlocks(std::int64_t block, std::size_t dynamicShared) const {
    // Some runtimes divide by an empty block, and all truncate a huge one.
    if (block < 1 || block > maxBlockThreads || dynamicShared > INT32_MAX) return 0;
    if (!runtimeCanCount()) {
      fail(ErrorCode::unsupported, "HIP before 5.7 has no occupancy for a kernel without VGPRs");
    }
    const DeviceScope scope(gpu.ordinal);
    allowShared(dynamicShared);
    return function.residentBlocks(static_cast<int>(block), dynamicShared);
  }

  /// The most blocks that are sure to be resident at once, and that the runtime accepts as such.
  [[nodiscard]] std::int64_t cooperativeGrid(std::int64_t block, std::size_t dynamicShared) const {
    const std::int64_t ours = std::int64_t{occupancy(block, dynamicShared).safeBlocks} *
                              (spec.computeUnits / model.shape().computeUnits);
    if (ours == 0 || !runtimeCanCount()) return ours;
    const DeviceScope scope(gpu.ordinal);
    allowShared(dynamicShared);
    return lesser(
        ours, function.acceptedGrid(static_cast<int>(block), dynamicShared, gpu.multiprocessors));
  }

  /// Makes NVIDIA's opt-in if this much needs it: once, and for the most there is, so that threads
  /// never lower each other's. The device must be current.
  void allowShared(std::size_t dynamicShared) const {
    constexpr std::size_t withoutOptIn = std::size_t{48} * 1024;
    if (onNvidia && model.totalShared(dynamicShared) > withoutOptIn && !optedIn_.load()) {
      function.allowDynamicShared(mostDynamicShared);
      optedIn_.store(true);
    }
  }

  /// Returns whether there was one.
  bool forgetOptIn() const noexcept { return optedIn_.exchange(false); }

  /// "kernel gemm<float>", safe to print.
  [[nodiscard]] std::string label() const {
    return name.empty() ? "an unnamed kernel" : "kernel " + printable(plainName(name));
  }

  [[noreturn]] void fail(ErrorCode why, const std::string& cause) const {
    throw Error(why, label() + ": " + cause);
  }

  const DeviceFacts& gpu;
  const KernelAttributes attributes;
  const KernelAttributes planning;  ///< What the model is given.
  const std::optional<Parameters> parameters;
  const DeviceSpec spec;  ///< The GPU as this kernel finds it.
  const OccupancyModel model;
  const bool trusted;  ///< Whether the figures are those that the hardware obeys.
  const std::uint64_t mostThreads;
  const std::size_t mostDynamicShared;
  OccupancyTable table;
  mutable std::atomic<bool> reported{false};
  mutable RecentLaunches recent;
  mutable std::atomic<Learned*> learned{nullptr};  ///< Owned.

 private:
  [[nodiscard]] KernelAttributes mergedAttributes() const {
    KernelAttributes merged = info ? info->attributes : KernelAttributes();
    merged.numRegs = stated.numRegs;
    merged.localSizeBytes = stated.localSizeBytes;
    merged.maxThreadsPerBlock = stated.maxThreadsPerBlock;
    merged.sharedSizeBytes = stated.sharedSizeBytes;
    if (onNvidia) merged.waveSize = gpu.waveSize;
    return merged;
  }

  /// An unknown GPU's register file is unknown too. Its compiler made sure of the launch bound.
  static KernelAttributes withoutRegisters(const KernelAttributes& kernel) noexcept {
    KernelAttributes bare{0, kernel.localSizeBytes, kernel.maxThreadsPerBlock,
                          kernel.sharedSizeBytes};
    bare.requiredBlock = kernel.requiredBlock;
    bare.clusterDims = kernel.clusterDims;
    return bare;
  }

  /// NVIDIA's driver also counts named barriers, which no attribute states. They act as fewer block
  /// slots, and show in its answer for the smallest block.
  [[nodiscard]] Target targetForThisKernel() const {
    TargetRow row = gpu.spec.target.row();
    if (onNvidia && gpu.inTables) {
      const int byDriver = function.residentBlocks(1, 0);
      if (byDriver > 0 && byDriver < OccupancyModel(gpu.spec, planning).blocks(1, 0)) {
        row.hardware.blockSlots = byDriver;
      }
    }
    return Target(row);
  }

  /// The launch bound, or less where the registers are known not to meet it.
  [[nodiscard]] std::uint64_t mostThreadsThatRun() const noexcept {
    const Occupancy atBound = model.at(model.launchBound(), 0);
    const bool certain = atBound.reason == Misfit::registers && atBound.exact;
    return static_cast<std::uint64_t>(certain ? largestBlock(spec, planning) : model.launchBound());
  }

  [[nodiscard]] Occupancy computeOccupancy(std::int64_t block, std::size_t dynamicShared) const {
    Occupancy result = model.at(block, dynamicShared);
    if (!gpu.inTables && result.blocks != 0) result = fromRuntime(block, dynamicShared);
    // Hand-written code can allocate any number of registers, whatever it tells HIP.
    if (!trusted) result.safeBlocks = lesser(result.blocks, 1);
    return result;
  }

  [[nodiscard]] Occupancy fromRuntime(std::int64_t block, std::size_t dynamicShared) const {
    const int waveSize = greater(attributes.waveSize.value_or(gpu.waveSize), 1);
    Occupancy result;
    result.unit = model.shape().unit;
    result.blocks = runtimeBlocks(block, dynamicShared);
    result.waves = result.blocks * divideUp(static_cast<int>(block), waveSize);
    result.wavesPerSimd = divideUp(result.waves, model.shape().simds);
    result.fraction = lesser(static_cast<double>(result.waves) / model.shape().waveSlots(), 1.0);
    result.reason = result.blocks == 0 ? Misfit::registers : Misfit::none;
    result.caveat = Caveat::fromRuntime;
    return result;
  }

  mutable std::atomic<bool> optedIn_{false};
};

}  // namespace hipgauge::detail
