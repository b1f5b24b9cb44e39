#pragma once

#include <string>

#include "process/process.hpp"

namespace hipgauge::cli {

struct CompileOptions {
  std::string usagePath;  ///< By default beside the output, and written only if that has kernels.
  bool colour = false;
  OutputHandler onOutput;
  OutputHandler onErrors;
};

struct CompileResult {
  Termination termination;
  std::string warning = {};  ///< Why the usage file that was asked for could not be written.
};

/// Runs a compiler as `hipgauge compile` does, and writes the usage file.
CompileResult compileWithUsage(const CommandLine& command, const CompileOptions& options);

}  // namespace hipgauge::cli
