#pragma once

#include <array>
#include <cstdint>
#include <hipgauge/error.hpp>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

// What a profiler wrote down, in its own terms. Each format has one reader.
namespace hipgauge::cli {

/// A figure that the trace may not have.
using Recorded = std::optional<std::uint64_t>;

struct RecordedGpu {
  std::string target;  ///< Empty if the trace does not say.
  std::string product;
  Recorded computeUnits;
};

struct RecordedKernel {
  std::string name;  ///< Mangled or not, and perhaps with a suffix such as `.kd`.
  Recorded vgprs, agprs, sgprs, waveSize;
  Recorded staticShared;
};

/// The dispatches of one launch, added up.
struct Tally {
  std::uint64_t calls = 0;
  std::uint64_t timedCalls = 0;
  double nanoseconds = 0;

  void add(Recorded start, Recorded end) {
    ++calls;
    // A profiler writes zeros for a dispatch that it did not time.
    if (!start || !end || *end == 0 || *end < *start) return;
    ++timedCalls;
    nanoseconds += static_cast<double>(*end - *start);
  }

  void add(const Tally& other) {
    calls += other.calls;
    timedCalls += other.timedCalls;
    nanoseconds += other.nanoseconds;
  }
};

struct RecordedLaunch {
  RecordedKernel kernel;
  RecordedGpu gpu;
  std::array<std::uint64_t, 3> gridThreads{1, 1, 1};  ///< Profilers count a grid in threads.
  std::array<std::uint64_t, 3> block{1, 1, 1};
  Recorded shared;  ///< Static and dynamic LDS together.
  Recorded scratch;
  Tally tally;
};

/// One file of a trace.
struct Recording {
  std::string file;
  std::vector<RecordedLaunch> launches = {};
  bool roundsShared = false;  ///< LDS is rounded up to a multiple of 512 bytes.
  /// rocprof before ROCm 5.3, which counts registers as gfx900 does, whatever the GPU.
  bool isEarlyRocprof = false;
  bool hasRoundedTimes = false;  ///< A spreadsheet has cut the timestamps to a few digits.

  // From every kernel that was loaded, launched or not. They show how the profiler counts.
  std::uint64_t registerStep = 0;  ///< What all counts of VGPRs plus AGPRs are multiples of.
  bool hasAgprs = false;

  void noteRegisters(const RecordedKernel& kernel) {
    registerStep = std::gcd(registerStep, kernel.vgprs.value_or(0) + kernel.agprs.value_or(0));
    hasAgprs = hasAgprs || kernel.agprs > 0U;
  }
};

[[noreturn]] inline void failTrace(const std::string& file, const std::string& cause) {
  throw Error(ErrorCode::badFormat, file + ": " + cause);
}

class TraceFile;

/// The CSV of rocprofv3, rocpd, rocprof and rocprof-compute. The GPU comes from a file beside it.
Recording readCsvTrace(TraceFile& file);
/// rocprofv3's SQLite database.
Recording readDatabaseTrace(const std::string& path);
/// rocprofv3's JSON.
Recording readJsonTrace(TraceFile& file);

/// Reads each file, `-`, or every trace under a directory, in whichever format it is.
std::vector<Recording> readTraces(const std::vector<std::string>& paths);

/// Whether a file's name is one that only a trace has, and no binary or usage file.
bool isNamedAsTrace(const std::string& path);

}  // namespace hipgauge::cli
