#include <fmt/core.h>

#include <algorithm>
#include <hipgauge/detail/printable.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/remarks/detail/log_line.hpp>
#include <hipgauge/storage/detail/atomic_file.hpp>
#include <hipgauge/storage/detail/text_file.hpp>

#include "gate/baseline.hpp"
#include "gate/findings_output.hpp"
#include "gate/gate_flags.hpp"
#include "gate/markdown.hpp"
#include "input/loader.hpp"
#include "output/terminal.hpp"
#include "subcommands/commands.hpp"

namespace hipgauge::cli {
namespace {

struct CheckFlags {
  std::vector<std::string> paths;
  CheckOptions options;
  std::optional<std::string> baseline;
  std::string markdown;
  bool update = false;
  bool json = false;
};

Baseline loadBaseline(const CheckFlags& flags) {
  if (!flags.baseline) return {};
  std::optional<std::string> text = detail::readTextFileIfPresent(*flags.baseline);
  if (flags.update && (!text || detail::withoutBlanks(*text).empty())) return {};
  if (!text) failUsage(*flags.baseline + ": there is no such baseline; --update writes it");
  return parseBaseline(std::move(*text), *flags.baseline);
}

void printReport(const CheckReport& report) {
  // Notes are no reason to stop, so they must not bury the failures.
  constexpr std::size_t mostNotes = 20;
  const std::size_t shown = std::min(report.entries.size(), report.failureCount + mostNotes);
  bool baselineDiffers = false;
  for (std::size_t i = 0; i < report.entries.size(); ++i) {
    if (i < shown) printFindings(report.entries[i]);
    const FindingKind last = report.entries[i].findings.back().kind;
    baselineDiffers = baselineDiffers || last == FindingKind::worse || last >= FindingKind::grew;
  }
  if (shown < report.entries.size()) {
    fmt::print("... and {}, which --json lists\n",
               detail::counted(report.entries.size() - shown, "more note"));
  }
  fmt::print("{}{}\n", styled(summaryText(report), report.passed() ? Style::green : Style::red),
             baselineDiffers ? "; --update takes these figures into the baseline" : "");
}

int runCheck(const CheckFlags& flags) {
  if (flags.update && !flags.baseline) failUsage("--update needs --baseline FILE");
  if (!flags.baseline && !flags.options.limits.any()) {
    failUsage("nothing to check: give a limit, such as --max-spills 0, or --baseline FILE");
  }
  refuseToOverwriteInput(flags.markdown, flags.paths);
  refuseToOverwriteInput(flags.markdown, {flags.baseline.value_or("")});
  Baseline baseline = loadBaseline(flags);
  const std::vector<detail::KernelRecord> kernels = readRecords(flags.paths, flags.options.filter);
  if (flags.update && !kernels.empty()) {
    const std::size_t removed = updateBaseline(baseline, kernels, flags.options);
    detail::writeFileAtomically(*flags.baseline, formatBaseline(baseline));
    fmt::print(stderr, "hipgauge: wrote {} to {}{}\n",
               detail::counted(baseline.entries.size(), "kernel"),
               detail::printable(*flags.baseline),
               removed > 0 ? ", and removed " + detail::counted(removed, "stale one") : "");
  }

  const CheckReport report = checkKernels(kernels, baseline, flags.options);
  if (flags.json) {
    JsonWriter json;
    json.beginDocument();
    writeFindings(json, report);
    json.member("passed", report.passed());
    json.member("kernelCount", report.kernelCount);
    json.endDocument();
  } else {
    printReport(report);
  }
  if (!flags.markdown.empty()) {
    static_cast<void>(std::fflush(stdout));  // The file may be /dev/stdout.
    detail::writeFileAtomically(flags.markdown, markdownOf(report));
  }
  return report.passed() ? exitFine : exitFailed;
}

}  // namespace

void addCheck(Program& program) {
  const auto flags = std::make_shared<CheckFlags>();
  Command& command =
      program.add("check", "Fail if a kernel is past a limit or worse than a baseline",
                  "hipgauge check libgemm.so --max-spills 0 --min-waves 2\n"
                  "hipgauge check build --baseline kernels.json --update");
  addPathsFlag(command, flags->paths);
  addLimitFlags(command, flags->options.limits);
  addFilterFlags(command, flags->options.filter);
  // An unset shell variable gives an empty path, which must not switch the baseline off.
  command.custom(
      "--baseline", "FILE", [flags](const std::string& path) { flags->baseline = path; },
      "Accepted figures, and limits by target and kernel");
  command.flag("--update", flags->update, "Write the present figures to the baseline");
  command.flag("--strict", flags->options.strict, "Fail on any difference from the baseline");
  command.text("--markdown", "FILE", flags->markdown, "Also write a summary for a pull request");
  command.flag("--json", flags->json, "Print JSON");
  command.onRun([flags] { return runCheck(*flags); });
}

}  // namespace hipgauge::cli
