#pragma once

#include <cstddef>
#include <hipgauge/model.hpp>
#include <vector>

// Occupancy as one resource varies and the others hold, for tables and plots.
namespace hipgauge::cli {

/// The occupancy for every amount above the previous step's `upTo`, up to this one's.
struct CurveStep {
  std::size_t upTo;
  Occupancy occupancy;
};

using Curve = std::vector<CurveStep>;

/// One step for each number of waves, within the launch bound; or only the required size.
Curve blockCurve(const Target& target, const KernelAttributes& kernel, std::size_t dynamicShared);

/// As if the kernel were compiled again with each number of registers.
Curve registerCurve(const Target& target, const KernelAttributes& kernel, int block,
                    std::size_t dynamicShared);

/// As if the kernel were compiled again with each number of SGPRs. For gfx8 and gfx9.
Curve sgprCurve(const Target& target, const KernelAttributes& kernel, int block,
                std::size_t dynamicShared);

/// As if the kernel were compiled again with each total of shared memory.
Curve sharedCurve(const Target& target, const KernelAttributes& kernel, int block);

}  // namespace hipgauge::cli
