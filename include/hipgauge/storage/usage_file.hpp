#pragma once

#include <hipgauge/error.hpp>
#include <hipgauge/storage/detail/text_file.hpp>
#include <hipgauge/storage/detail/usage_json.hpp>
#include <hipgauge/storage/kernel_usage.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace hipgauge {

/// The usage file's name in a JIT cache, where it sits beside the compiled kernel.
inline constexpr const char* usageFileName = "resource_usage.json";

/// Writes a usage file atomically, creating its folder. Throws `unsupported`, and leaves the file,
/// if a newer hipgauge wrote it.
///
///     hipgauge::writeUsageFile(entry + "/" + hipgauge::usageFileName, hipgauge::usageOf(table));
inline void writeUsageFile(const std::string& path, const std::vector<KernelUsage>& kernels) {
  std::vector<detail::KernelRecord> records;
  records.reserve(kernels.size());
  for (const KernelUsage& kernel : kernels) records.push_back({kernel});
  detail::writeKernelRecords(path, records);
}

/// Reads a usage file. A missing file gives `std::nullopt`: the usage is unknown. A corrupt one
/// throws `badFormat`, and one from a newer hipgauge `unsupported`; both errors name it.
///
///     if (auto usage = hipgauge::readUsageFile(path)) use(usage->at(0).attributes.numRegs);
[[nodiscard]] inline std::optional<std::vector<KernelUsage>> readUsageFile(
    const std::string& path) {
  const std::optional<std::string> text = detail::readTextFileIfPresent(path);
  if (!text) return std::nullopt;
  std::vector<KernelUsage> kernels;
  for (detail::KernelRecord& record : detail::parseKernelRecords(*text, path)) {
    if (!record.isComplete()) {
      throw Error(ErrorCode::badFormat,
                  path + ": the kernel '" + record.usage.name + "' lacks one of numRegs, " +
                      "localSizeBytes, maxThreadsPerBlock and sharedSizeBytes");
    }
    kernels.push_back(std::move(record.usage));
  }
  return kernels;
}

}  // namespace hipgauge
