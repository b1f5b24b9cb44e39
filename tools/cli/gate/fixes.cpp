#include "gate/fixes.hpp"

#include <hipgauge/detail/occupancy_text.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/model.hpp>

namespace hipgauge::cli {
namespace {

using detail::Allocation;
using detail::allocationOf;
using detail::counted;
using detail::divideUp;
using detail::greater;
using detail::lesser;
using detail::maxBlockThreads;
using detail::misfitText;
using detail::nextStep;
using detail::nextStepText;
using detail::OccupancyModel;
using detail::UnitShape;
using detail::withoutMirroredPadding;
using detail::withRegisters;

/// The model's next steps, added up until they give `wanted` waves per SIMD. None if they never do.
std::optional<NextStep> stepsTo(const Target& target, KernelAttributes kernel, int block,
                                std::int64_t wanted) {
  if (allocationOf(target, kernel) == Allocation::capped &&
      wanted > OccupancyModel(target, kernel).wavesPerSimd()) {
    return std::nullopt;
  }
  NextStep total;
  while (total.wavesPerSimd < wanted) {
    const std::optional<NextStep> step = nextStep(target, kernel, block, 0);
    if (!step || step->blocks <= total.blocks) return std::nullopt;
    total = {total.fewerVgprs + step->fewerVgprs, total.fewerSgprs + step->fewerSgprs,
             total.fewerSharedBytes + step->fewerSharedBytes, step->blocks, step->wavesPerSimd};
    const OccupancyModel model(target, withoutMirroredPadding(target, kernel));
    std::optional<int> sgprs = model.usedSgprs();
    if (sgprs) *sgprs -= step->fewerSgprs;
    kernel = withRegisters(kernel, model.usedVgprs() - step->fewerVgprs, sgprs);
    kernel = detail::withSharedBytes(kernel, model.totalShared(0) - step->fewerSharedBytes);
  }
  return total;
}

std::string wavesFix(const KernelRecord& record, std::optional<int> block, std::int64_t wanted) {
  const std::optional<JudgedLaunch> launch = judgedLaunchOf(record, block);
  if (!launch) return {};
  const auto& [target, threads, now] = *launch;
  const KernelAttributes& kernel = record.usage.attributes;
  if (now.blocks == 0) return "it does not fit: " + misfitText(target, kernel, threads, 0);
  const UnitShape shape(target, kernel);
  if (wanted > shape.wavesPerSimd) {
    return "lower the limit: " + std::string(target.name()) + " holds at most " +
           counted(shape.wavesPerSimd, "wave") + " per SIMD";
  }
  const std::string at = "at " + counted(threads, "thread") + " per block, ";
  Advice advice;
  advice.next = stepsTo(target, kernel, threads, wanted);
  const std::string step = nextStepText(advice, now);
  return at + (step.empty() ? "no saving gives that many waves: change the block size" : step);
}

std::string vgprSpillFix(const KernelRecord& record) {
  std::string liveValues = "keep fewer values live (smaller tiles, less unrolling)";
  const std::optional<Target> target = findTarget(record.usage.target);
  if (!target || !record.isComplete()) return liveValues;
  const KernelAttributes& kernel = record.usage.attributes;
  const UnitShape shape(*target, kernel);
  const int bound =
      lesser(greater(kernel.maxThreadsPerBlock, 1), static_cast<int>(maxBlockThreads));
  const int most = registerBudget(*target, 1, shape.waveSize).value_or(0);
  const int budget =
      registerBudget(*target, divideUp(shape.wavesIn(bound), shape.simds), shape.waveSize)
          .value_or(most);
  // The compiler stops a few registers short of a cap.
  if (kernel.numRegs < budget * 7 / 8) {
    return liveValues + ", or ask for fewer waves in __launch_bounds__ or amdgpu_waves_per_eu";
  }
  if (budget == most) return liveValues;
  return liveValues + ", or declare smaller __launch_bounds__: " + counted(bound, "thread") +
         " leave each " + counted(budget, "register");
}

constexpr const char* dynamicStackFix =
    "remove the recursion, indirect call or alloca that makes the stack's size unknown";

std::string scratchFix(const KernelRecord& record) {
  const KernelAttributes& kernel = record.usage.attributes;
  if (kernel.vgprSpills.value_or(0) > 0) return vgprSpillFix(record);
  if (kernel.dynamicStack.value_or(false)) return dynamicStackFix;
  return "index private arrays with constants or move them to shared memory, and inline calls";
}

}  // namespace

std::string spillFix(const KernelRecord& record) {
  return record.usage.attributes.vgprSpills.value_or(0) > 0
             ? vgprSpillFix(record)
             : "keep fewer uniform values live (kernel arguments, pointers, branch conditions)";
}

std::string fixFor(Figure figure, const KernelRecord& record, std::optional<int> block,
                   std::int64_t wanted, std::int64_t excess) {
  switch (figure) {
    case Figure::wavesPerSimd: return wavesFix(record, block, wanted);
    case Figure::vgprSpills:
    case Figure::sgprSpills: return spillFix(record);
    case Figure::localSizeBytes: return scratchFix(record);
    case Figure::dynamicStack: return dynamicStackFix;
    case Figure::numRegs:
      return "free " + counted(excess, "register") + " by keeping fewer values live";
    case Figure::sharedSizeBytes: return "free " + counted(excess, "byte") + " of LDS";
    default: return {};
  }
}

std::string unknownFigureFix(Figure figure, const KernelRecord& record) {
  const KernelAttributes& kernel = record.usage.attributes;
  if (figure == Figure::localSizeBytes && kernel.dynamicStack.value_or(false))
    return dynamicStackFix;
  if (!record.isComplete() || record.usage.target.empty()) {
    return "check the binary, or a usage file from 'hipgauge compile', which state more";
  }
  const std::string lift = "lift this kernel's limit with null in a baseline's \"limits\"";
  if (figure != Figure::wavesPerSimd) return "its metadata does not say: " + lift;
  if (!findTarget(record.usage.target)) return "update hipgauge, which does not know this target";
  return "the kernel's mode voids the occupancy formula: " + lift;
}

}  // namespace hipgauge::cli
