#include "gate/gate_flags.hpp"

#include <fmt/core.h>

#include "flags/numbers.hpp"
#include "input/read_kernels.hpp"
#include "output/terminal.hpp"

namespace hipgauge::cli {

void addFilterFlags(Command& command, detail::KernelFilter& filter) {
  command.texts("-k,--kernel", "PATTERN", filter.kernels,
                "Only kernels whose name contains PATTERN, or matches it with * and ?");
  command.text("--target", "TARGET", filter.target,
               "Only code for this target, such as gfx942 or 'gfx9*'");
}

void addLimitFlags(Command& command, Limits& limits) {
  const auto add = [&command](const std::string& flag, const std::string& placeholder,
                              Amount& limit, const char* help) {
    const auto read = [flag, isSize = placeholder == "BYTES", &limit](const std::string& typed) {
      const std::optional<std::uint64_t> number = isSize ? parseBytes(typed) : parseCount(typed);
      if (!number || *number > INT64_MAX) {
        failUsage(fmt::format("{} takes {}, not '{}'", flag,
                              isSize ? "a size such as 4096 or 48KiB" : "a whole number", typed));
      }
      limit = static_cast<std::int64_t>(*number);
    };
    command.custom(flag, placeholder, read, help);
  };
  add("--max-regs", "N", limits.maxRegs, "The most vector registers, AGPRs included");
  add("--max-spills", "N", limits.maxSpills, "The most spilled registers, VGPRs plus SGPRs");
  add("--max-vgpr-spills", "N", limits.maxVgprSpills, "The most spilled VGPRs");
  add("--max-scratch", "BYTES", limits.maxScratch, "The most scratch per thread");
  add("--max-shared", "BYTES", limits.maxShared, "The most static shared memory per block");
  add("--min-waves", "N", limits.minWaves, "The fewest waves per SIMD");
  add("--block", "N", limits.block,
      "Count waves at this block size; by default at the launch bound or, with none, the best "
      "size");
}

detail::KernelsRead readRecords(const std::vector<std::string>& paths,
                                const detail::KernelFilter& filter) {
  if (paths.empty())
    failUsage("name a binary, a usage file or a directory, or - for standard input");
  return detail::readKernels(paths, filter);
}

std::vector<detail::KernelRecord> reported(detail::KernelsRead read) {
  for (const std::string& warning : read.warnings) printWarning(warning);
  return std::move(read.kernels);
}

}  // namespace hipgauge::cli
