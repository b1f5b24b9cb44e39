#pragma once

#include <hipgauge/binary/kernel_info.hpp>
#include <hipgauge/binary/notice.hpp>
#include <hipgauge/storage/detail/kernel_record.hpp>
#include <string>
#include <vector>

namespace hipgauge::cli {

/// What one path held.
struct Input {
  std::string name;  ///< The path, or `<stdin>`.
  std::vector<KernelInfo> inBinaries = {};
  std::vector<detail::KernelRecord> stored = {};  ///< From usage files and baselines.
  std::vector<std::string> targets = {};          ///< Of all its code, wanted or not.
  std::vector<Notice> notices = {};               ///< What was left out, and why.
};

/// Reads a binary, a usage file, a baseline, a directory or `-`. Each failure becomes a notice.
/// With an `amdTarget`, machine code that cannot run on it is skipped unread.
Input readInput(const std::string& path, const std::string& amdTarget);

}  // namespace hipgauge::cli
