#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/process.hpp"

namespace hipgauge::test {

inline constexpr const char* remarkSource =
    HIPGAUGE_SOURCE_DIR "/tests/remarks/sources/kernels.hip";
inline constexpr const char* remarksOn = "-Rpass-analysis=kernel-resource-usage";

/// A command that compiles device code with no HIP headers.
inline std::vector<std::string> deviceCompile(const std::string& compiler,
                                              const std::vector<std::string>& arguments) {
  std::vector<std::string> command{compiler, "-x",        "hip",      "--cuda-device-only",
                                   "-O3",    "-nogpulib", "-nogpuinc"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

/// Compiles sources/kernels.hip to `folder`/kernels.hsaco.
inline Outcome compileSample(const TempDir& folder, const std::string& compiler,
                             std::vector<std::string> flags) {
  flags.insert(flags.end(), {"-Wall", remarkSource, "-o", "kernels.hsaco"});
  return run(deviceCompile(compiler, flags), {{}, {}, folder.path()});
}

}  // namespace hipgauge::test
