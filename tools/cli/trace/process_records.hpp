#pragma once

#include <array>
#include <map>
#include <string>

#include "trace/recording.hpp"

namespace hipgauge::cli {

/// What rocprofv3 records of one process. A dispatch refers to its kernel and GPU by number.
struct ProcessRecords {
  /// The kernel, the GPU, three sides of the grid and three of the block, LDS and scratch.
  using Dispatch = std::array<Recorded, 10>;

  std::map<Recorded, RecordedGpu> gpus;
  std::map<Recorded, RecordedKernel> kernels;
  std::map<Dispatch, Tally> dispatches = {};

  void addTo(Recording& recording) const {
    for (const auto& [id, kernel] : kernels) recording.noteRegisters(kernel);
    for (const auto& [dispatch, tally] : dispatches) {
      const auto& [kernelId, gpuId, gridX, gridY, gridZ, x, y, z, shared, scratch] = dispatch;
      const auto kernel = kernels.find(kernelId);
      const auto gpu = gpus.find(gpuId);
      if (kernel == kernels.end()) {
        failTrace(recording.file, "it has dispatches of kernel " +
                                      std::to_string(kernelId.value_or(0)) +
                                      ", but no such kernel");
      }
      recording.launches.push_back({kernel->second,
                                    gpu != gpus.end() ? gpu->second : RecordedGpu(),
                                    {gridX.value_or(0), gridY.value_or(0), gridZ.value_or(0)},
                                    {x.value_or(0), y.value_or(0), z.value_or(0)},
                                    shared,
                                    scratch,
                                    tally});
    }
  }
};

}  // namespace hipgauge::cli
