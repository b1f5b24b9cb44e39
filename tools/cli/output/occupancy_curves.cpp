#include "output/occupancy_curves.hpp"

namespace hipgauge::cli {
namespace {

using detail::Allocation;
using detail::allocationOf;
using detail::greater;
using detail::lesser;
using detail::OccupancyModel;
using detail::referenceBlock;
using detail::withoutMirroredPadding;
using detail::withRegisters;

void extend(Curve& curve, std::size_t upTo, const Occupancy& occupancy) {
  if (!curve.empty() && curve.back().occupancy.blocks == occupancy.blocks) curve.pop_back();
  curve.push_back({upTo, occupancy});
}

}  // namespace

Curve blockCurve(const Target& target, const KernelAttributes& kernel, std::size_t dynamicShared) {
  const OccupancyModel model(target, kernel);
  Curve curve;
  const auto add = [&](int block) {
    curve.push_back({static_cast<std::size_t>(block), model.at(block, dynamicShared)});
  };
  if (kernel.requiredBlock) {
    add(referenceBlock(target, kernel));
    return curve;
  }
  for (int waves = 1; waves <= model.shape().wavesIn(model.launchBound()); ++waves) {
    add(lesser(waves * model.shape().waveSize, model.launchBound()));
  }
  return curve;
}

Curve registerCurve(const Target& target, const KernelAttributes& kernel, int block,
                    std::size_t dynamicShared) {
  const KernelAttributes rebuilt = withoutMirroredPadding(target, kernel);
  const OccupancyModel model(target, rebuilt);
  const int floor =
      allocationOf(target, rebuilt) == Allocation::capped ? rebuilt.allocatedVgprs.value_or(0) : 0;
  Curve curve;
  const int most = target.row().hardware.maxVgprs;
  for (int waves = model.shape().wavesPerSimd; waves > 0; --waves) {
    const int vgprs = registerBudget(target, waves, model.shape().waveSize).value_or(most);
    const KernelAttributes changed =
        withRegisters(rebuilt, greater(vgprs, lesser(floor, most)), model.usedSgprs());
    extend(curve, static_cast<std::size_t>(vgprs),
           occupancy(target, changed, block, dynamicShared));
    if (vgprs == most) break;
  }
  return curve;
}

Curve sgprCurve(const Target& target, const KernelAttributes& kernel, int block,
                std::size_t dynamicShared) {
  const KernelAttributes rebuilt = withoutMirroredPadding(target, kernel);
  const int vgprs = OccupancyModel(target, rebuilt).usedVgprs();
  Curve curve;
  for (int sgprs = detail::sgprGranule; sgprs <= detail::maxAllocatedSgprs;
       sgprs += detail::sgprGranule) {
    extend(curve, static_cast<std::size_t>(sgprs),
           occupancy(target, withRegisters(rebuilt, vgprs, sgprs), block, dynamicShared));
  }
  return curve;
}

Curve sharedCurve(const Target& target, const KernelAttributes& kernel, int block) {
  const OccupancyModel model(target,
                             detail::withSharedBytes(withoutMirroredPadding(target, kernel), 0));
  Curve curve;
  for (int blocks = greater(model.blocks(block, 0), 1); blocks > 0; --blocks) {
    const std::size_t bytes = model.shape().sharedBudget(blocks);
    extend(curve, bytes, model.at(block, bytes));
  }
  return curve;
}

}  // namespace hipgauge::cli
