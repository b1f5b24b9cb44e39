#include "input/inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <hipgauge/binary/demangle.hpp>
#include <hipgauge/binary/detail/read_kernels.hpp>
#include <hipgauge/detail/nearest.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/model/detail/padding.hpp>
#include <set>
#include <unordered_map>

#include "input/pattern.hpp"
#include "output/terminal.hpp"

namespace hipgauge::cli {
namespace {

/// A path that has no kernels is an error only if the others have none either.
void report(const std::vector<Notice>& notices, Inputs& inputs) {
  for (const Notice& notice : notices) {
    const bool failure = notice.kind == Notice::Kind::badFile ||
                         (notice.kind == Notice::Kind::noKernels && inputs.kernels.empty());
    failure ? printError(notice.message) : printWarning(notice.message);
    if (failure) inputs.status = exitBadInput;
  }
}

/// The function's own name, as people type it: no namespaces and no template arguments.
std::string shortName(std::string_view mangled) {
  std::string name = detail::plainName(mangled);
  name.erase(std::min(name.find('<'), name.size()));
  return name.substr(name.rfind(':') + 1);
}

std::string noMatchMessage(const std::string& pattern, const std::vector<KernelInfo>& kernels) {
  std::set<std::string> names;
  for (const KernelInfo& kernel : kernels) names.insert(shortName(kernel.name));
  return fmt::format(
      "no kernel matches '{}'; did you mean {}?", pattern,
      detail::listed(detail::nearestNames(pattern, {names.begin(), names.end()}), " or "));
}

void keepMatches(const std::vector<std::string>& patterns, Inputs& inputs) {
  std::vector<bool> used(patterns.size());
  std::unordered_map<std::string_view, bool> verdicts;  // A name recurs for every target.
  std::vector<KernelInfo> matches;
  for (const KernelInfo& kernel : inputs.kernels) {
    const auto [verdict, isNew] = verdicts.try_emplace(kernel.name, false);
    for (std::size_t i = 0; isNew && i < patterns.size(); ++i) {
      if (detail::matchesKernel(kernel.name, patterns[i])) used[i] = verdict->second = true;
    }
    if (verdict->second) matches.push_back(kernel);
  }
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    if (used[i]) continue;
    printError(noMatchMessage(patterns[i], inputs.kernels));
    inputs.status = exitBadInput;
  }
  inputs.kernels = std::move(matches);
}

}  // namespace

void addInputFlags(Command& command, Selection& selection) {
  command.texts("paths", "PATH", selection.paths,
                "Code objects, bundles, libraries, executables, objects, archives, directories, "
                "or - for standard input");
  command.texts("-k,--kernel", "PATTERN", selection.patterns,
                "Only kernels whose mangled or demangled name contains PATTERN, or matches it "
                "with * and ?");
}

Inputs readInputs(const Selection& selection) {
  if (selection.paths.empty()) failUsage("name a file or a directory, or - for standard input");
  // KernelTable's own reader, whose kernels can be moved instead of copied.
  const detail::KernelReader reader(selection.target, 0);
  std::vector<detail::Findings> pieces;
  for (const std::string& path : selection.paths) {
    try {
      pieces.push_back(reader.readPath(path));
    } catch (const Error& error) {
      pieces.emplace_back().notices.push_back({Notice::Kind::badFile, error.what()});
    }
  }
  detail::Findings found = detail::Findings::joined(pieces);
  Inputs inputs{std::move(found.kernels)};
  report(found.notices, inputs);
  if (!selection.patterns.empty() && !inputs.kernels.empty()) {
    keepMatches(selection.patterns, inputs);
  }
  return inputs;
}

void warnOfUnderstatedRegisters(const std::vector<KernelInfo>& kernels) {
  constexpr std::size_t mostNamed = 10;
  std::size_t count = 0;
  std::string_view targetId;
  std::optional<Target> target;
  for (const KernelInfo& kernel : kernels) {
    if (kernel.target != targetId) target = findTarget(targetId = kernel.target);
    if (!target || !detail::understatesRegisters(*target, kernel.attributes)) continue;
    if (++count > mostNamed) continue;
    printWarning(fmt::format(
        "{}: {} ({}): the metadata states {} VGPRs, but the descriptor, which the hardware obeys, "
        "allocates {}",
        kernel.file, demangle(kernel.name), kernel.target, kernel.attributes.numRegs,
        kernel.attributes.allocatedVgprs.value_or(0)));
  }
  if (count > mostNamed) {
    printWarning("the metadata understates the VGPRs of " +
                 detail::counted(count - mostNamed, "more kernel"));
  }
}

}  // namespace hipgauge::cli
