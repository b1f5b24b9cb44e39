#include "output/assessment.hpp"

#include <hipgauge/detail/occupancy_text.hpp>
#include <hipgauge/detail/wording.hpp>
#include <vector>

namespace hipgauge::cli {

using detail::allLimiters;
using detail::counted;
using detail::Family;
using detail::fullerBlockText;
using detail::grouped;
using detail::limiterText;
using detail::listed;
using detail::maxBlockThreads;
using detail::misfitText;
using detail::nextStepText;
using detail::occupancyText;
using detail::referenceBlock;
using detail::understatesRegisters;

Assessment::Assessment(const Target& gpu, const KernelAttributes& attributes,
                       std::optional<int> chosenBlock, std::size_t dynamicSharedBytes)
    : target(gpu),
      kernel(attributes),
      block(chosenBlock ? *chosenBlock : referenceBlock(gpu, attributes, dynamicSharedBytes)),
      dynamicShared(detail::dynamicSharedOf(attributes, dynamicSharedBytes)),
      occupancy(hipgauge::occupancy(gpu, attributes, block, dynamicSharedBytes)),
      advice(advise(gpu, attributes, block, dynamicSharedBytes)) {}

std::string Assessment::verdict() const {
  return occupancy.blocks > 0 ? occupancyText(occupancy)
                              : "does not fit: " + misfitText(target, kernel, block, dynamicShared);
}

std::string Assessment::eachLimit() const {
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

std::string Assessment::nextStep() const {
  const std::string saving = nextStepText(advice, occupancy);
  const std::string resize = fullerBlockText(target, kernel, advice, dynamicShared);
  return saving + (saving.empty() || resize.empty() ? "" : "; or ") + resize;
}

std::string Assessment::spills() const {
  std::vector<std::string> parts;
  if (kernel.vgprSpills > 0) parts.push_back(counted(kernel.vgprSpills.value_or(0), "VGPR"));
  if (kernel.sgprSpills > 0) parts.push_back(counted(kernel.sgprSpills.value_or(0), "SGPR"));
  return parts.empty() ? "" : listed(parts) + " spilled; fewer registers would spill more";
}

std::string Assessment::resources() const {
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

}  // namespace hipgauge::cli
