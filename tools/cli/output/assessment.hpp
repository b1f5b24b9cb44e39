#pragma once

#include <cstddef>
#include <hipgauge/detail/occupancy_text.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/model.hpp>
#include <optional>
#include <string>
#include <vector>

namespace hipgauge::detail {

/// All that the model says of one kernel at one block size.
struct Assessment {
  Target target;
  KernelAttributes kernel;
  int block;
  std::size_t dynamicShared;
  Occupancy occupancy;
  Advice advice;

  /// With no `chosenBlock`, at `referenceBlock`.
  Assessment(const Target& gpu, const KernelAttributes& attributes, std::optional<int> chosenBlock,
             std::size_t dynamicSharedBytes)
      : target(gpu),
        kernel(attributes),
        block(chosenBlock ? *chosenBlock : referenceBlock(gpu, attributes, dynamicSharedBytes)),
        dynamicShared(dynamicSharedBytes),
        occupancy(hipgauge::occupancy(gpu, attributes, block, dynamicSharedBytes)),
        advice(advise(gpu, attributes, block, dynamicSharedBytes)) {}

  /// The occupancy, or why the kernel does not fit.
  [[nodiscard]] std::string verdict() const {
    return occupancy.blocks > 0
               ? occupancyText(occupancy)
               : "does not fit: " + misfitText(target, kernel, block, dynamicShared);
  }

  /// "VGPRs allow 3 blocks, SGPRs 12, wave slots 8".
  [[nodiscard]] std::string eachLimit() const {
    std::string text;
    for (const Limiter limiter : allLimiters) {
      const std::optional<int> blocks = occupancy.blocksBy[limiter];
      if (!blocks) continue;
      const std::string name = limiterText(limiter, occupancy.unit);
      text += text.empty() ? name + " allow " + counted(*blocks, "block")
                           : ", " + name + " " + grouped(*blocks);
    }
    return text;
  }

  /// What would raise the occupancy: a saving, another block size, or both.
  [[nodiscard]] std::string nextStep() const {
    const std::string saving = nextStepText(advice, occupancy);
    const std::string resize = fullerBlockText(target, kernel, advice, dynamicShared);
    return saving + (saving.empty() || resize.empty() ? "" : "; or ") + resize;
  }

  /// A warning about spills and the stack, which cost time whatever the occupancy.
  [[nodiscard]] std::string spills() const {
    std::vector<std::string> parts;
    if (kernel.vgprSpills > 0) parts.push_back(counted(kernel.vgprSpills.value_or(0), "VGPR"));
    if (kernel.sgprSpills > 0) parts.push_back(counted(kernel.sgprSpills.value_or(0), "SGPR"));
    return parts.empty() ? "" : listed(parts) + " spilled; fewer registers would spill more";
  }

  /// "136 VGPRs (128 AGPRs), 46 SGPRs, 4,096 B LDS, launch bound 256".
  [[nodiscard]] std::string resources() const {
    std::string text = grouped(kernel.numRegs) + " " + limiterText(Limiter::vgprs, occupancy.unit);
    if (kernel.numAgprs > 0)
      text += " (" + counted(kernel.numAgprs.value_or(0), "AGPR") + " included)";
    if (understatesRegisters(target, kernel) || occupancy.limiters.contains(Limiter::padding)) {
      text += " stated and " + grouped(kernel.allocatedVgprs.value_or(0)) + " allocated";
    }
    if (kernel.numSgprs) text += ", " + counted(*kernel.numSgprs, "SGPR");
    text += ", " + grouped(kernel.sharedSizeBytes) +
            (dynamicShared > 0 ? " + " + grouped(dynamicShared) : "") + " B " +
            limiterText(Limiter::sharedMemory, occupancy.unit);
    if (kernel.localSizeBytes > 0) text += ", " + grouped(kernel.localSizeBytes) + " B scratch";
    if (kernel.dynamicStack.value_or(false)) text += ", dynamic stack";
    if (target.row().hardware.family == Family::rdna) {
      text += ", wave" + grouped(kernel.waveSize.value_or(target.waveSize()));
    }
    if (kernel.requiredBlock)
      return text + ", required block " + grouped(kernel.requiredBlock->volume());
    return kernel.maxThreadsPerBlock < maxBlockThreads
               ? text + ", launch bound " + grouped(kernel.maxThreadsPerBlock)
               : text;
  }
};

}  // namespace hipgauge::detail
