#include <fmt/core.h>

#include <array>
#include <hipgauge/binary/demangle.hpp>
#include <hipgauge/binary/detail/parallel.hpp>
#include <hipgauge/detail/printable.hpp>
#include <hipgauge/storage/detail/atomic_file.hpp>

#include "gate/markdown.hpp"
#include "input/loader.hpp"
#include "output/kernel_json.hpp"
#include "output/terminal.hpp"
#include "subcommands/commands.hpp"

namespace hipgauge::cli {
namespace {

struct DiffFlags {
  std::array<std::string, 2> paths;
  KernelFilter filter;
  std::string markdown;
  bool json = false;
};

void writeFigures(JsonWriter& json, std::string_view side, const Figures& figures, bool present) {
  if (!present) return json.key(side).null();
  json.key(side).beginObject();
  for (const FigureInfo& info : allFigures) {
    const Amount& amount = figures[info.figure];
    const bool isFlag = amount && info.figure == Figure::dynamicStack;
    isFlag ? json.member(info.key, amount != 0) : json.member(info.key, amount);
  }
  json.end();
}

void printJson(const Diff& diff) {
  JsonWriter json;
  json.beginDocument();
  for (const KernelChange& entry : diff.changes) {
    json.beginObject();
    writeIdentity(json, entry.kernel->usage);
    json.member("change", toString(entry.change));
    writeFigures(json, "old", entry.before, entry.change != Change::added);
    writeFigures(json, "new", entry.after, entry.change != Change::removed);
    json.end();
  }
  json.end();
  json.member("unchanged", diff.unchanged);
  json.endDocument();
}

void printText(const Diff& diff) {
  const KernelChange* previous = nullptr;
  for (const KernelChange& entry : diff.changes) {
    const KernelUsage& kernel = entry.kernel->usage;
    if (previous == nullptr || previous->change != entry.change) {
      const Style style = entry.change <= Change::worse ? Style::red : Style::bold;
      fmt::print("{}{}\n", previous == nullptr ? "" : "\n", styled(titleOf(entry.change), style));
      previous = nullptr;
    }
    if (previous == nullptr || previous->kernel->usage.name != kernel.name) {
      fmt::print("  {}\n", detail::printable(demangle(kernel.name)));
    }
    fmt::print("    {}: {}\n",
               kernel.target.empty() ? "unknown target" : detail::printable(kernel.target),
               changesText(entry));
    previous = &entry;
  }
  fmt::print("{}{}\n", diff.changes.empty() ? "" : "\n", summaryText(diff));
}

int runDiff(const DiffFlags& flags) {
  if (flags.paths[1].empty()) failUsage("name two builds: hipgauge diff OLD NEW");
  if (flags.paths[0] == "-" && flags.paths[1] == "-")
    failUsage("only one side can be standard input");
  refuseToOverwriteInput(flags.markdown, {flags.paths[0], flags.paths[1]});
  std::array<LoadedInputs, 2> sides;
  std::array<std::vector<detail::KernelRecord>, 2> records;
  detail::parallelFor(2, 2, [&](std::size_t side) {
    sides[side] = LoadedInputs({flags.paths[side]}, flags.filter);
    records[side] = sides[side].records();
  });
  for (const LoadedInputs& side : sides) side.printWarnings();
  const auto& [before, after] = records;
  if (before.empty() && after.empty()) failUsage("neither side has a kernel to compare");

  const Diff diff = diffKernels(before, after);
  flags.json ? printJson(diff) : printText(diff);
  if (!flags.markdown.empty()) {
    static_cast<void>(std::fflush(stdout));  // The file may be /dev/stdout.
    detail::writeFileAtomically(flags.markdown, markdownOf(diff));
  }
  return exitFine;
}

}  // namespace

void addDiff(Program& program) {
  const auto flags = std::make_shared<DiffFlags>();
  Command& command = program.add("diff", "Show the kernels that differ between two builds",
                                 "hipgauge diff old/libgemm.so new/libgemm.so");
  command.text("old", "OLD", flags->paths[0], "A binary, a usage file, a baseline or a directory");
  command.text("new", "NEW", flags->paths[1], "Likewise");
  addFilterFlags(command, flags->filter);
  command.text("--markdown", "FILE", flags->markdown, "Also write a summary for a pull request");
  command.flag("--json", flags->json, "Print JSON");
  command.onRun([flags] { return runDiff(*flags); });
}

}  // namespace hipgauge::cli
