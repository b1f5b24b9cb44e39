#include "input/loader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <hipgauge/binary/demangle.hpp>
#include <hipgauge/binary/detail/target_id.hpp>
#include <hipgauge/detail/nearest.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/model/detail/padding.hpp>
#include <hipgauge/model/targets.hpp>
#include <set>
#include <unordered_map>

#include "input/pattern.hpp"
#include "output/terminal.hpp"

namespace hipgauge::cli {
namespace {

void addTargetMatches(const Input& input, const KernelFilter& filter,
                      std::vector<LoadedKernel>& kernels) {
  std::string_view target;  // Neighbours mostly share theirs.
  bool wanted = true;
  const auto add = [&](const LoadedKernel& kernel) {
    if (kernel.target() != target) wanted = filter.matchesTarget(target = kernel.target());
    if (wanted) kernels.push_back(kernel);
  };
  for (const KernelInfo& kernel : input.inBinaries) add(LoadedKernel(kernel));
  for (const detail::KernelRecord& kernel : input.stored) add(LoadedKernel(kernel));
}

/// Says why an input gives no kernels, unless that is said already.
void explainEmpty(Input& input, const KernelFilter& filter) {
  for (const Notice& notice : input.notices) {
    if (notice.kind == Notice::Kind::badFile || notice.kind == Notice::Kind::noKernels) return;
  }
  std::string message = input.name + ": no kernels";
  if (!filter.target.empty()) message += " for " + filter.target;
  if (!input.targets.empty()) {
    message += " in its code for " + detail::listed(input.targets);
    if (!filter.target.empty() && !isGlob(filter.target) && filter.singleTarget().empty() &&
        detail::parseTargetId(input.targets.front())) {
      message += fmt::format("; '{}' is not an AMD target such as gfx942, gfx90a:xnack- or 'gfx9*'",
                             filter.target);
    }
  }
  input.notices.push_back({Notice::Kind::noKernels, message});
}

/// The function's own name, as people type it: no namespaces and no template arguments.
std::string shortName(std::string_view mangled) {
  std::string name = detail::plainName(mangled);
  name.erase(std::min(name.find('<'), name.size()));
  return name.substr(name.rfind(':') + 1);
}

}  // namespace

void addPathsFlag(Command& command, std::vector<std::string>& paths) {
  command.texts("paths", "PATH", paths,
                "Code objects, bundles, libraries, executables, objects, archives, usage files, "
                "directories, or - for standard input");
}

void addFilterFlags(Command& command, KernelFilter& filter) {
  command.texts("-k,--kernel", "PATTERN", filter.kernels,
                "Only kernels whose mangled or demangled name contains PATTERN, or matches it "
                "with * and ?");
  command.text("-t,--target", "TARGET", filter.target,
               "The architecture, such as gfx942, gfx90a:xnack- or 'gfx9*'. Only code that runs "
               "on it is read");
}

LoadedInputs::LoadedInputs(const std::vector<std::string>& paths, const KernelFilter& filter) {
  if (paths.empty()) failUsage("name a file or a directory, or - for standard input");
  inputs_.reserve(paths.size());
  for (const std::string& path : paths) {
    Input& input = inputs_.emplace_back(readInput(path, filter.singleTarget()));
    const std::size_t before = kernels_.size();
    if (before == 0) kernels_.reserve(input.inBinaries.size() + input.stored.size());
    addTargetMatches(input, filter, kernels_);
    if (kernels_.size() == before) explainEmpty(input, filter);
  }
  hasKernelsForTarget_ = !kernels_.empty();
  if (hasKernelsForTarget_ && !filter.kernels.empty()) keepNameMatches(filter.kernels);
}

void LoadedInputs::keepNameMatches(const std::vector<std::string>& patterns) {
  std::vector<bool> used(patterns.size());
  std::unordered_map<std::string_view, bool> verdicts;  // A name recurs for every target.
  const auto unwanted = [&](const LoadedKernel& kernel) {
    const auto [verdict, isNew] = verdicts.try_emplace(kernel.name(), false);
    for (std::size_t i = 0; isNew && i < patterns.size(); ++i) {
      if (matchesKernel(kernel.name(), patterns[i])) used[i] = verdict->second = true;
    }
    return !verdict->second;
  };
  kernels_.erase(std::remove_if(kernels_.begin(), kernels_.end(), unwanted), kernels_.end());
  if (std::find(used.begin(), used.end(), false) == used.end()) return;

  std::set<std::string> distinct;
  for (const auto& verdict : verdicts) distinct.insert(shortName(verdict.first));
  const std::vector<std::string> names(distinct.begin(), distinct.end());
  const std::string place = inputs_.size() == 1 ? inputs_.front().name + ": " : "";
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    if (used[i]) continue;
    unmatchedPatterns_.push_back(
        fmt::format("{}no kernel matches '{}'; did you mean {}?", place, patterns[i],
                    detail::listed(detail::nearestNames(patterns[i], names), " or ")));
  }
}

int LoadedInputs::reportProblems() const {
  bool failed = kernels_.empty() || !unmatchedPatterns_.empty();
  for (const Input& input : inputs_) {
    for (const Notice& notice : input.notices) {
      // A path that has no kernels is an error only if the others have none either.
      const bool failure = notice.kind == Notice::Kind::badFile ||
                           (notice.kind == Notice::Kind::noKernels && !hasKernelsForTarget_);
      failure ? printError(notice.message) : printWarning(notice.message);
      failed = failed || failure;
    }
  }
  for (const std::string& message : unmatchedPatterns_) printError(message);
  return failed ? exitBadInput : exitFine;
}

std::vector<detail::KernelRecord> LoadedInputs::records() const {
  for (const Input& input : inputs_) {
    for (const Notice& notice : input.notices) {
      if (notice.kind == Notice::Kind::badFile) throw Error(ErrorCode::badFormat, notice.message);
    }
  }
  std::vector<detail::KernelRecord> all;
  all.reserve(kernels_.size());
  for (const LoadedKernel& kernel : kernels_) all.push_back(kernel.record());
  return all;
}

void LoadedInputs::printWarnings() const {
  for (const Input& input : inputs_) {
    for (const Notice& notice : input.notices) {
      if (notice.kind == Notice::Kind::unreadableCode ||
          (notice.kind == Notice::Kind::noKernels && !hasKernelsForTarget_)) {
        printWarning(notice.message);
      }
    }
  }
  for (const std::string& message : unmatchedPatterns_) printWarning(message);
}

std::vector<detail::KernelRecord> readRecords(const std::vector<std::string>& paths,
                                              const KernelFilter& filter) {
  const LoadedInputs loaded(paths, filter);
  std::vector<detail::KernelRecord> records = loaded.records();
  loaded.printWarnings();
  return records;
}

void warnOfUnderstatedRegisters(const std::vector<LoadedKernel>& kernels) {
  constexpr std::size_t mostNamed = 10;
  std::size_t count = 0;
  std::string_view targetId;
  std::optional<Target> target;
  for (const LoadedKernel& kernel : kernels) {
    if (kernel.target() != targetId) target = findTarget(targetId = kernel.target());
    const KernelAttributes& attributes = kernel.attributes();
    if (!target || !kernel.stated().numRegs || !detail::understatesRegisters(*target, attributes)) {
      continue;
    }
    if (++count > mostNamed) continue;
    printWarning(fmt::format(
        "{}{}{} ({}): the metadata states {} VGPRs, but the descriptor, which the hardware obeys, "
        "allocates {}",
        kernel.file(), kernel.file().empty() ? "" : ": ", demangle(kernel.name()), kernel.target(),
        attributes.numRegs, attributes.allocatedVgprs.value_or(0)));
  }
  if (count > mostNamed) {
    printWarning("the metadata understates the VGPRs of " +
                 detail::counted(count - mostNamed, "more kernel"));
  }
}

}  // namespace hipgauge::cli
