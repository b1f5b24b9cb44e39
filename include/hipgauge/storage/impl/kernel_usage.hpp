#pragma once

#include <hipgauge/storage/kernel_usage.hpp>

namespace hipgauge {

HIPGAUGE_DETAIL_INLINE KernelUsage usageOf(const KernelInfo& kernel) {
  return {std::string(kernel.name), std::string(kernel.target), kernel.attributes,
          std::string(kernel.file)};
}

HIPGAUGE_DETAIL_INLINE std::vector<KernelUsage> usageOf(const KernelTable& table) {
  std::vector<KernelUsage> usage;
  usage.reserve(table.size());
  for (const KernelInfo& kernel : table) usage.push_back(usageOf(kernel));
  return usage;
}

}  // namespace hipgauge
