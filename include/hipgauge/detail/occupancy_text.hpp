#pragma once

#include <cstddef>
#include <cstdint>
#include <hipgauge/detail/config.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/model.hpp>
#include <string>
#include <vector>

HIPGAUGE_DETAIL_BEGIN_SELDOM_RUN

// The model's answers as phrases. One that has nothing to say is empty.
namespace hipgauge::detail {

/// A limiter as the vendor's users know it.
inline const char* limiterText(Limiter limiter, Unit unit) {
  const bool nvidia = unit == Unit::sm;
  switch (limiter) {
    case Limiter::waveSlots: return nvidia ? "warp slots" : "wave slots";
    case Limiter::blockSlots: return nvidia ? "block slots" : "workgroup slots";
    case Limiter::vgprs: return nvidia ? "registers" : "VGPRs";
    case Limiter::sgprs: return "SGPRs";
    case Limiter::sharedMemory: return nvidia ? "shared memory" : "LDS";
    case Limiter::padding: return "register padding";
  }
  return "";
}

/// "VGPRs and LDS".
inline std::string limitersText(const Occupancy& occupancy) {
  std::vector<std::string> names;
  for (const Limiter limiter : allLimiters) {
    if (occupancy.limiters.contains(limiter))
      names.emplace_back(limiterText(limiter, occupancy.unit));
  }
  return listed(names);
}

inline std::string percentText(double fraction) {
  const int tenths = static_cast<int>(fraction * 2000 + 1) / 2;
  return std::to_string(tenths / 10) + (tenths % 10 == 0 ? "" : "." + std::to_string(tenths % 10)) +
         "%";
}

/// "3 blocks per CU, 3 waves per SIMD (37.5%), limited by VGPRs".
inline std::string occupancyText(const Occupancy& occupancy) {
  std::string text = counted(occupancy.blocks, "block") + " per " + toString(occupancy.unit) +
                     ", " + counted(occupancy.wavesPerSimd, "wave") + " per SIMD (" +
                     percentText(occupancy.fraction) + ")";
  if (!occupancy.limiters.empty()) text += ", limited by " + limitersText(occupancy);
  return text;
}

inline std::string caveatText(const Occupancy& occupancy) {
  const std::string safe = occupancy.safeBlocks < occupancy.blocks
                               ? "; count on " + counted(occupancy.safeBlocks, "block")
                               : "";
  switch (occupancy.caveat) {
    case Caveat::none: return {};
    case Caveat::noDescriptor:
      return "an upper bound: the registers that the hardware allocates are not all known" + safe;
    case Caveat::disputedPlacement:
      return "an upper bound: sources differ on how these waves spread over the SIMDs" + safe;
    case Caveat::disputedWaveSlots:
      return "an upper bound: one CU holds this many waves, but not all CUs at once" + safe;
    case Caveat::disputedGranule:
      return "not exact: sources differ on an allocation granule" + safe;
    case Caveat::genericTarget:
      return "not exact: this is the smallest GPU that runs the generic code" + safe;
    case Caveat::provisionalTarget: return "not exact: this target's limits are unconfirmed" + safe;
    case Caveat::specialMode: return "not exact: the kernel's mode voids the formula" + safe;
    case Caveat::fromRuntime:
      return "not exact: the runtime's answer, for a GPU newer than the tables" + safe;
    case Caveat::overriddenDevice:
      return "not exact: HSA_OVERRIDE_GFX_VERSION or a CU mask hides the real GPU" + safe;
  }
  return {};
}

inline std::string registerMisfitText(const Target& target, const KernelAttributes& kernel,
                                      std::int64_t block) {
  const OccupancyModel model(target, kernel);
  const UnitShape& shape = model.shape();
  const std::string used =
      grouped(model.usedVgprs()) + " " + limiterText(Limiter::vgprs, shape.unit);
  const int most = target.row().hardware.maxVgprs;
  if (model.usedVgprs() > most)
    return used + " are over the " + grouped(most) + " that a thread can have";
  const int largest = model.wavesPerSimd() * shape.simds * shape.waveSize;
  std::string text = "its registers (" + used + ") allow at most " + grouped(largest) +
                     " threads per block, not " + grouped(block);
  if (block == kernel.maxThreadsPerBlock) text += ": the kernel cannot meet its own launch bound";
  return text;
}

/// Why a kernel does not fit, with the limit and the value.
inline std::string misfitText(const Target& target, const KernelAttributes& kernel,
                              std::int64_t block, std::size_t dynamicShared) {
  const OccupancyModel model(target, kernel);
  const std::string blockText = "a block of " + counted(block, "thread");
  switch (model.at(block, dynamicShared).reason) {
    case Misfit::none: return {};
    case Misfit::blockSize: return blockText + " is outside the hardware's range of 1 to 1,024";
    case Misfit::launchBound:
      return blockText + " is over the kernel's launch bound of " + grouped(model.launchBound());
    case Misfit::requiredBlock:
      return blockText + " is not the kernel's required size of " +
             grouped(kernel.requiredBlock.value_or(Dim3()).volume());
    case Misfit::waveSize:
      return std::string(target.name()) + " has no wave size " +
             grouped(kernel.waveSize.value_or(0));
    case Misfit::registers: return registerMisfitText(target, kernel, block);
    case Misfit::sharedMemory:
      return grouped(model.totalShared(dynamicShared)) + " bytes of " +
             limiterText(Limiter::sharedMemory, model.shape().unit) + " (" +
             grouped(kernel.sharedSizeBytes) + " static, " +
             grouped(dynamicSharedOf(kernel, dynamicShared)) + " dynamic) are over the " +
             grouped(UnitShape(target, kernel).sharedBytesPerBlock) + " that a block can have";
  }
  return {};
}

}  // namespace hipgauge::detail

HIPGAUGE_DETAIL_END_SELDOM_RUN
