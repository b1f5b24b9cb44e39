#include "process/compile.hpp"

#include <filesystem>
#include <hipgauge/error.hpp>
#include <hipgauge/remarks.hpp>
#include <hipgauge/remarks/detail/log_line.hpp>
#include <hipgauge/storage/detail/kernel_record.hpp>
#include <hipgauge/storage/detail/usage_json.hpp>
#include <hipgauge/storage/usage_file.hpp>
#include <map>
#include <set>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "input/loader.hpp"
#include "process/compiler_command.hpp"

namespace hipgauge::cli {
namespace {

using detail::hasPrefix;
using detail::holdsUsageFile;
using detail::recordOf;
using detail::writeKernelRecords;

/// The kernels of a compile's binary, with what only its remarks have: source locations, and the
/// spills that ptxas did not annotate before CUDA 12.6.
std::vector<detail::KernelRecord> readWithLocations(const std::string& binary,
                                                    const std::vector<ResourceRemark>& remarks) {
  std::map<std::string, std::string> locations;
  std::map<std::pair<std::string, std::string>, const ResourceRemark*> fromPtxas;
  for (const ResourceRemark& remark : remarks) {
    locations.emplace(remark.name, remark.location);
    if (remark.target.empty() || remark.repeated) continue;
    fromPtxas.emplace(std::pair(remark.target, remark.name), &remark);
  }
  std::vector<detail::KernelRecord> kernels = LoadedInputs({binary}, {}).records();
  for (detail::KernelRecord& kernel : kernels) {
    KernelUsage& usage = kernel.usage;
    kernel.location = locations[usage.name];
    const ResourceRemark* remark = fromPtxas[{usage.target, usage.name}];
    if (remark == nullptr || usage.attributes.vgprSpills) continue;
    // More stack than the log gives is that of callees, whose spills it does not attribute.
    if (usage.attributes.dynamicStack == false &&
        remark->localSizeBytes == usage.attributes.localSizeBytes) {
      usage.attributes.vgprSpills = remark->vgprSpills;
    }
  }
  return kernels;
}

/// What the remarks say when there is no binary to read, as after `-S`.
std::vector<detail::KernelRecord> recordsOf(const std::vector<ResourceRemark>& remarks,
                                            const CommandLine& command) {
  const std::set<std::string> targets = targetsOf(command);
  const bool oneTarget = targets.size() == 1 && hasPrefix(*targets.begin(), "gfx");
  std::vector<detail::KernelRecord> records;
  for (const ResourceRemark& remark : remarks) {
    if (remark.isKernel) records.push_back(recordOf(remark, oneTarget ? *targets.begin() : ""));
  }
  return records;
}

/// Runs a compiler, hands on its output less the remarks, and collects those in `remarks`.
Termination runFiltered(const CommandLine& command, const CompileOptions& options,
                        bool filterOutput, std::vector<ResourceRemark>& remarks) {
  RemarkParser errors;
  // The linker, which generates the code under -fgpu-rdc, prints its remarks on stdout.
  RemarkParser output;
  const bool showsAll = compilerOf(command) != Compiler::clang && asksForPtxasReport(command);
  const auto filtered = [showsAll](RemarkParser& parser, const OutputHandler& handler) {
    return OutputHandler([&parser, &handler, showsAll](std::string_view chunk) {
      const std::string rest = parser.feed(chunk);
      handler(showsAll ? chunk : rest);
    });
  };
  const Termination termination =
      runStreaming(withRemarks(command, options.colour),
                   filterOutput ? filtered(output, options.onOutput) : nullptr,
                   filtered(errors, options.onErrors));
  const auto finish = [&](RemarkParser& parser, const OutputHandler& handler) {
    const ParsedRemarks parsed = parser.finish();
    if (!showsAll) handler(parsed.output);
    remarks.insert(remarks.end(), parsed.remarks.begin(), parsed.remarks.end());
  };
  finish(errors, options.onErrors);
  finish(output, options.onOutput);
  return termination;
}

/// A usage file from an earlier compile would describe code that no longer exists.
void removeStaleUsage(const std::string& path) noexcept {
  try {
    if (holdsUsageFile(path)) std::filesystem::remove(path);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is not ours to remove
  }
}

}  // namespace

CompileResult compileWithUsage(const CommandLine& command, const CompileOptions& options) {
  namespace fs = std::filesystem;
  const std::string binary = outputOf(command);
  const bool asked = !options.usagePath.empty();
  const std::string usagePath = asked ? options.usagePath : binary + "." + usageFileName;
  std::error_code ignored;
  if (fs::weakly_canonical(fs::absolute(usagePath), ignored) ==
          fs::weakly_canonical(fs::absolute(binary), ignored) &&
      !ignored) {
    throw Error(ErrorCode::invalidArgument,
                usagePath + ": the usage file would replace the compiler's output");
  }

  const fs::file_time_type timeBefore = fs::last_write_time(binary, ignored);

  std::vector<ResourceRemark> remarks;
  CompileResult result{
      runFiltered(command, options, binary != "-" && !hasPrefix(binary, "/dev/"), remarks)};
  if (result.termination.exitCode != 0) {
    removeStaleUsage(usagePath);
    return result;
  }

  const bool written =
      fs::is_regular_file(binary, ignored) && fs::last_write_time(binary, ignored) != timeBefore;
  if (!written && !asked) return result;
  std::vector<detail::KernelRecord> records;
  std::string unreadable = written ? "" : "the compiler did not write " + binary;
  try {
    if (written) records = readWithLocations(binary, remarks);
  } catch (const Error& error) {
    unreadable = error.what();
  }
  if (records.empty()) records = recordsOf(remarks, command);

  if (!records.empty() || (asked && unreadable.empty())) {
    writeKernelRecords(usagePath, records);
  } else {
    removeStaleUsage(usagePath);
    if (asked)
      result.warning = usagePath + " was not written: there were no remarks, and " + unreadable;
  }
  return result;
}

}  // namespace hipgauge::cli
