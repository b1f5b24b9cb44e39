#pragma once

#include <cstddef>
#include <hipgauge/model.hpp>
#include <vector>

// Occupancy as one resource varies and the others hold, for tables and plots.
namespace hipgauge::detail {

/// The occupancy for every amount above the previous step's `upTo`, up to this one's.
struct CurveStep {
  std::size_t upTo;
  Occupancy occupancy;
};

using Curve = std::vector<CurveStep>;

inline void extend(Curve& curve, std::size_t upTo, const Occupancy& occupancy) {
  if (!curve.empty() && curve.back().occupancy.blocks == occupancy.blocks) curve.pop_back();
  curve.push_back({upTo, occupancy});
}

/// One step for each number of waves, within the launch bound; or only the required size.
inline Curve blockCurve(const Target& target, const KernelAttributes& kernel,
                        std::size_t dynamicShared) {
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

/// As if the kernel were compiled again with each number of registers.
inline Curve registerCurve(const Target& target, const KernelAttributes& kernel, int block,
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

/// As if the kernel were compiled again with each total of shared memory.
inline Curve sharedCurve(const Target& target, const KernelAttributes& kernel, int block) {
  KernelAttributes rebuilt = withoutMirroredPadding(target, kernel);
  rebuilt.sharedSizeBytes = 0;
  const OccupancyModel model(target, rebuilt);
  Curve curve;
  for (int blocks = greater(model.blocks(block, 0), 1); blocks > 0; --blocks) {
    const std::size_t bytes = model.shape().sharedBudget(blocks);
    extend(curve, bytes, model.at(block, bytes));
  }
  return curve;
}

}  // namespace hipgauge::detail
