#include "sweep/sweep_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <hipgauge/binary/demangle.hpp>
#include <hipgauge/detail/printable.hpp>
#include <hipgauge/detail/wording.hpp>
#include <map>
#include <utility>

#include "gate/findings_output.hpp"
#include "output/kernel_json.hpp"
#include "output/table.hpp"

namespace hipgauge::cli {
namespace {

using Results = std::vector<InstanceResult>;

void printResources(const Results& results, const Limits& limits) {
  Table table({{"Instance", Table::Align::left},
               {"Result", Table::Align::left},
               {"Target", Table::Align::left},
               {"Regs"},
               {"V spills"},
               {"S spills"},
               {"Scratch"},
               {"LDS"},
               {"Waves"},
               {"Kernel", Table::Align::elastic}});
  for (const InstanceResult& result : results) {
    const std::string path = result.instance.relativePath();
    const char* state =
        result.state == InstanceState::timedOut ? "timed out" : toString(result.state);
    const Style style = result.state == InstanceState::ok ? Style::plain : Style::red;
    if (!result.kernels || result.kernels->empty()) {
      const char* reason = result.kernels ? "(no kernels)" : "(unknown)";
      const bool compiled =
          result.state == InstanceState::ok || result.state == InstanceState::rejected;
      table.addRow({path, state, "-", "-", "-", "-", "-", "-", "-", compiled ? reason : ""}, style);
      continue;
    }
    for (const detail::KernelRecord& kernel : *result.kernels) {
      const Figures figures = figuresOf(asLaunched(kernel, limits), limits.blockSize());
      const Figure registers =
          figures[Figure::registersInUse] ? Figure::registersInUse : Figure::numRegs;
      const char* orMore = figures.spillsAreLowerBound() ? "+" : "";
      table.addRow(
          {path, state, kernel.usage.target, cell(figures[registers]),
           cell(figures[Figure::vgprSpills]) + orMore, cell(figures[Figure::sgprSpills]) + orMore,
           cell(figures[Figure::localSizeBytes]), cell(figures[Figure::sharedSizeBytes]),
           cell(figures[Figure::wavesPerSimd]), demangle(kernel.usage.name)},
          style);
    }
  }
  table.print();
}

void printFailures(const Results& results) {
  std::map<std::string, std::vector<const InstanceResult*>> byError;
  for (const InstanceResult& result : results) {
    if (result.state != InstanceState::ok) byError[result.keyError].push_back(&result);
  }
  std::vector<std::vector<const InstanceResult*>> groups;
  groups.reserve(byError.size());
  for (auto& entry : byError) groups.push_back(std::move(entry.second));
  std::sort(groups.begin(), groups.end(), [](const auto& a, const auto& b) {
    return a.size() != b.size() ? a.size() > b.size() : a[0] < b[0];
  });
  for (const auto& group : groups) {
    fmt::print("\n{}: {}\n", detail::counted(group.size(), "instance"),
               styled(detail::printable(group[0]->keyError), Style::red));
    for (const InstanceResult* result : group) {
      const auto& entries = result->check.entries;
      const bool overLimit =
          !entries.empty() && entries[0].findings[0].kind == FindingKind::overLimit;
      fmt::print("  {}{}\n", detail::printable(result->instance.relativePath()),
                 overLimit ? ": " + entries[0].findings[0].message : "");
    }
  }
}

/// What was left unread in instances that were not rejected for it.
void printOmissions(const Results& results) {
  for (const InstanceResult& result : results) {
    if (result.state != InstanceState::ok) continue;
    for (const Omission& omission : result.omissions) {
      fmt::print("{} not checked: {}: {}\n", styled("note", Style::yellow),
                 detail::printable(omission.file), detail::printable(omission.message));
    }
  }
}

void printCounts(const Results& results) {
  using Counts = std::array<std::size_t, 4>;  // by state
  Table table({{"Subdirectory", Table::Align::elastic},
               {"Instances"},
               {"OK"},
               {"Failed"},
               {"Timed out"},
               {"Rejected"}});
  const auto addRow = [&table](const std::string& name, const Counts& counts, Style style) {
    std::vector<std::string> cells{name,
                                   std::to_string(counts[0] + counts[1] + counts[2] + counts[3])};
    for (const std::size_t count : counts) cells.push_back(std::to_string(count));
    table.addRow(std::move(cells), style);
  };
  Counts folder{};
  Counts total{};
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::string& name = results[i].instance.subdirectory;
    ++folder.at(static_cast<std::size_t>(results[i].state));
    ++total.at(static_cast<std::size_t>(results[i].state));
    if (i + 1 == results.size() || results[i + 1].instance.subdirectory != name) {
      addRow(name, std::exchange(folder, {}), Style::plain);
    }
  }
  addRow("Total", total, Style::bold);
  table.print();
}

}  // namespace

void printSweep(const Results& results, const Limits& limits) {
  printResources(results, limits);
  printOmissions(results);
  printFailures(results);
  fmt::print("\n");
  printCounts(results);
}

void printSweepJson(const Results& results) {
  JsonWriter json;
  json.beginDocument();
  for (const InstanceResult& result : results) {
    if (!result.kernels) continue;
    for (const detail::KernelRecord& kernel : *result.kernels) {
      json.beginObject();
      writeRecord(json, kernel);
      json.end();
    }
  }
  json.end();
  json.key("instances").beginArray();
  for (const InstanceResult& result : results) {
    json.beginObject();
    writeTextOrNull(json, "file", result.instance.relativePath());
    writeTextOrNull(json, "subdirectory", result.instance.subdirectory);
    json.member("result", toString(result.state));
    writeTextOrNull(json, "keyError", result.keyError);
    json.member("seconds", result.seconds);
    json.key("notChecked").beginArray();
    for (const Omission& omission : result.omissions) json.value(omission.message);
    json.end();
    json.key("rejections").beginArray();
    writeFindings(json, result.check);
    json.end();
  }
  json.endDocument();
}

}  // namespace hipgauge::cli
