#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <hipgauge/binary/detail/bytes.hpp>
#include <map>

#include "flags/command.hpp"
#include "trace/recording.hpp"
#include "trace/trace_file.hpp"

namespace hipgauge::cli {
namespace {

using detail::hasPrefix;
using detail::hasSuffix;

std::string_view withoutGz(std::string_view path) {
  return hasSuffix(path, ".gz") ? path.substr(0, path.size() - 3) : path;
}

Recording readAnyFormat(const std::string& path) {
  TraceFile file(path);
  const std::string_view start = file.peek();
  if (start.empty()) failTrace(file.name(), "it is empty");
  if (hasPrefix(start, "SQLite format 3")) {
    if (path == "-" || file.isGzipped() || !std::filesystem::is_regular_file(path)) {
      failTrace(file.name(), "a database cannot be read from a pipe or gzipped; give the file");
    }
    return readDatabaseTrace(path);
  }
  if (hasPrefix(start, "\xFF\xFE") || hasPrefix(start, "\xFE\xFF")) {
    failTrace(file.name(), "it is UTF-16 text; save it as CSV in UTF-8");
  }
  if (hasPrefix(start, "PK\3\4")) {
    failTrace(file.name(), "it is a workbook or a zip archive; save it as CSV, or unpack it");
  }
  if (start.substr(0, 256).find('\0') != std::string_view::npos) {
    failTrace(
        file.name(),
        "it is not a trace in SQLite, CSV or JSON. A program or a library goes after --binary");
  }
  const bool isJson = start.find('{') == start.find_first_not_of(" \t\r\n");
  return isJson ? readJsonTrace(file) : readCsvTrace(file);
}

/// Refuses figures that no dispatch has, so that all later arithmetic is safe.
void checkFigures(const std::string& file, const RecordedLaunch& launch) {
  const RecordedKernel& kernel = launch.kernel;
  const auto check = [&](const char* what, Recorded figure, std::uint64_t least,
                         std::uint64_t most) {
    if (!figure || (*figure >= least && *figure <= most)) return;
    failTrace(file, fmt::format("a dispatch of {} has {} for its {}, which no launch can have",
                                kernel.name, *figure, what));
  };
  constexpr std::uint64_t plenty = 1U << 20U;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    check("workgroup size", launch.block[axis], 1, UINT16_MAX);
    check("grid size", launch.gridThreads[axis], 0, UINT32_MAX * launch.block[axis]);
  }
  for (const Recorded count : {kernel.vgprs, kernel.agprs, kernel.sgprs}) {
    check("registers", count, 0, plenty);
  }
  check("wave size", kernel.waveSize, 0, 64);
  check("LDS", std::max(launch.shared, kernel.staticShared), 0, UINT32_MAX);
  check("GPU's CUs", launch.gpu.computeUnits, 0, plenty);
}

/// The traces under a directory. A run may be there in several formats, and must count once.
std::vector<std::string> tracesUnder(const std::string& directory) {
  // The best first. The older rocprof's own database is plain "results.db".
  constexpr std::array<std::string_view, 6> endings{"_results.db",   "kernel_trace.csv",
                                                    "_results.json", "counter_collection.csv",
                                                    "pmc_perf.csv",  "results.csv"};
  std::map<std::string, std::map<std::size_t, std::string>> runs;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
    const std::string path = entry.path();
    const std::string_view name = withoutGz(path);
    for (std::size_t rank = 0; rank < endings.size(); ++rank) {
      if (!hasSuffix(name, endings[rank]) || entry.is_directory()) continue;
      std::string_view run = name.substr(0, name.size() - endings[rank].size());
      if (hasSuffix(run, "_")) run.remove_suffix(1);
      runs[std::string(run)][rank] = path;
    }
  }
  if (runs.empty()) {
    failTrace(directory,
              "no file under it is named as a trace is, such as *_results.db or "
              "*_kernel_trace.csv");
  }
  std::vector<std::string> files;
  files.reserve(runs.size());
  for (const auto& [run, formats] : runs) files.push_back(formats.begin()->second);
  return files;
}

}  // namespace

std::vector<Recording> readTraces(const std::vector<std::string>& paths) {
  if (paths.empty())
    failUsage("name a trace, such as the one that 'rocprofv3 --kernel-trace' writes");
  std::vector<Recording> recordings;
  for (const std::string& path : paths) {
    std::error_code absent;
    const bool isDirectory = std::filesystem::is_directory(path, absent);
    for (const std::string& file : isDirectory ? tracesUnder(path) : std::vector{path}) {
      const Recording& recording = recordings.emplace_back(readAnyFormat(file));
      for (const RecordedLaunch& launch : recording.launches) checkFigures(recording.file, launch);
    }
  }
  // One process of several may well launch nothing.
  if (std::all_of(recordings.begin(), recordings.end(),
                  [](const Recording& recording) { return recording.launches.empty(); })) {
    failTrace(recordings.front().file,
              "it has no kernel dispatches; record them with 'rocprofv3 --kernel-trace'");
  }
  return recordings;
}

bool isNamedAsTrace(const std::string& path) {
  const std::string_view name = withoutGz(path);
  return hasSuffix(name, ".db") || hasSuffix(name, ".csv") || hasSuffix(name, "_results.json");
}

}  // namespace hipgauge::cli
