#include "gate/gate_common.hpp"

#include <fmt/core.h>

#include <hipgauge/detail/printable.hpp>
#include <set>

#include "flags/numbers.hpp"
#include "input/read_kernels.hpp"
#include "output/kernel_json.hpp"
#include "output/terminal.hpp"

namespace hipgauge::cli {

void addFilterFlags(Command& command, detail::KernelFilter& filter) {
  command.texts("-k,--kernel", "PATTERN", filter.kernels,
                "Only kernels whose name contains PATTERN, or matches it with * and ?");
  command.text("--target", "TARGET", filter.target,
               "Only code for this target, such as gfx942 or 'gfx9*'");
}

void addLimitFlags(Command& command, detail::Limits& limits) {
  const auto add = [&command](const std::string& flag, const std::string& placeholder,
                              detail::Amount& limit, const char* help) {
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

void writeFindings(JsonWriter& json, const detail::CheckReport& report) {
  for (const detail::KernelFindings& entry : report.entries) {
    json.beginObject();
    writeIdentity(json, entry.kernel.usage);
    json.member("fails", entry.fails);
    json.key("findings").beginArray();
    for (const detail::Finding& finding : entry.findings) {
      json.beginObject();
      json.member("kind", toString(finding.kind));
      writeTextOrNull(json, "figure", finding.figure);
      json.member("value", finding.value);
      json.member("expected", finding.expected);
      writeTextOrNull(json, "message", finding.message);
      writeTextOrNull(json, "fix", finding.fix);
      json.end();
    }
    json.end();
    json.end();
  }
  json.end();
}

void printFindings(const detail::KernelFindings& entry) {
  const KernelUsage& kernel = entry.kernel.usage;
  const std::string label =
      entry.fails ? styled("FAIL", Style::red) : styled("note", Style::yellow);
  if (kernel.name.empty()) {
    fmt::print("{} {}\n", label, detail::printable(entry.findings.at(0).message));
    return;
  }
  const std::string& place = entry.kernel.location.empty() ? kernel.file : entry.kernel.location;
  fmt::print("{} {} [{}]{}\n", label, styled(detail::printable(demangle(kernel.name)), Style::bold),
             kernel.target.empty() ? "unknown target" : detail::printable(kernel.target),
             place.empty() ? "" : " in " + detail::printable(place));
  std::set<std::string> fixes;
  for (const detail::Finding& finding : entry.findings) {
    fmt::print("     {}\n", finding.message);
    if (!finding.fix.empty() && fixes.insert(finding.fix).second)
      fmt::print("       fix: {}\n", finding.fix);
  }
}

}  // namespace hipgauge::cli
