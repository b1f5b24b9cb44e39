#pragma once

#include <cstddef>
#include <hipgauge/model.hpp>
#include <optional>
#include <string>

namespace hipgauge::cli {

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
             std::size_t dynamicSharedBytes);

  /// The occupancy, or why the kernel does not fit.
  [[nodiscard]] std::string verdict() const;

  /// "VGPRs allow 3 blocks, SGPRs 12, wave slots 8".
  [[nodiscard]] std::string eachLimit() const;

  /// What would raise the occupancy: a saving, another block size, or both.
  [[nodiscard]] std::string nextStep() const;

  /// A warning about spills and the stack, which cost time whatever the occupancy.
  [[nodiscard]] std::string spills() const;

  /// "136 VGPRs (128 AGPRs), 46 SGPRs, 4,096 B LDS, launch bound 256".
  [[nodiscard]] std::string resources() const;
};

}  // namespace hipgauge::cli
