#include <fmt/core.h>

#include <hipgauge/detail/printable.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/storage/detail/atomic_file.hpp>
#include <page_assets.hpp>

#include "input/kernel_query.hpp"
#include "report/report_data.hpp"
#include "subcommands/commands.hpp"

namespace hipgauge::cli {
namespace {

struct Options {
  KernelQuery query;
  std::optional<int> block;
  std::optional<std::size_t> dynamicShared;
  std::string output = "report.html";
};

int run(const Options& options) {
  refuseToOverwriteInput(options.output, options.query.paths);
  const Subjects subjects = resolve(options.query, options.block.has_value());
  if (subjects.all.empty()) return exitBadInput;
  const std::string page = fmt::format(
      "{}{}{}", pageBeforeData,
      reportData(subjects, options.block, options.dynamicShared.value_or(0)), pageAfterData);
  if (options.output == "-") {
    fmt::print("{}", page);
  } else {
    detail::writeFileAtomically(options.output, page);
    fmt::print(stderr, "Wrote {} to {}\n", detail::counted(subjects.all.size(), "kernel"),
               detail::printable(options.output));
  }
  return subjects.status;
}

}  // namespace

void addReport(Program& program) {
  const auto options = std::make_shared<Options>();
  Command& command = program.add("report", "Write a self-contained HTML page with occupancy plots",
                                 "hipgauge report libkernels.so --device mi250x -o report.html");
  addQueryFlags(command, options->query);
  command.count("-b,--block", "N", options->block,
                "Threads per block. The default is the launch bound, or else the fullest block", 1);
  command.bytes("--dynamic-shared", options->dynamicShared, "Dynamic shared memory per block");
  command.text("-o,--output", "FILE", options->output, "The page to write (report.html), or -");
  command.onRun([options] { return run(*options); });
}

}  // namespace hipgauge::cli
