#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "gate/figures.hpp"

namespace hipgauge::cli {

/// In the order in which they are shown.
enum class Change { lostOccupancy, worse, changed, better, added, removed };

const char* toString(Change change);

const char* titleOf(Change change);

/// A kernel that differs between two builds. The side that lacks it has no figures.
struct KernelChange {
  Change change;
  const KernelRecord* kernel;  ///< The new one, unless it was removed.
  Figures before;
  Figures after;
};

struct Diff {
  std::vector<KernelChange> changes;
  std::size_t unchanged = 0;
};

/// "waves per SIMD 4 -> 3, registers 128 -> 136"; for an added or removed kernel, its main figures.
std::string changesText(const KernelChange& entry);

/// "3 changed (1 lost occupancy), 2 added, 0 removed, 40 unchanged".
std::string summaryText(const Diff& diff);

/// Matches kernels by target and name. The result points into the lists.
Diff diffKernels(const std::vector<KernelRecord>& before, const std::vector<KernelRecord>& after);

}  // namespace hipgauge::cli
