#pragma once

#include <hipgauge/binary/kernel_info.hpp>
#include <string>
#include <vector>

#include "flags/command.hpp"

namespace hipgauge::cli {

/// What `PATH... [--kernel PATTERN] [--target TARGET]` selects.
struct Selection {
  std::vector<std::string> paths;
  std::vector<std::string> patterns = {};  ///< A kernel must match one, if there are any.
  std::string target = {};
};

/// Adds `PATH...` and `--kernel` to a subcommand.
void addInputFlags(Command& command, Selection& selection);

struct Inputs {
  std::vector<KernelInfo> kernels;  ///< In the order of the paths, then of each file.
  int status = exitFine;            ///< `exitBadInput` if a file was bad or nothing was selected.
};

/// Reads files, directories and `-`. Whatever could not be read is reported on standard error and
/// does not stop the rest. So is the reason for an empty result.
Inputs readInputs(const Selection& selection);

/// Warns of kernels whose descriptor allocates registers that their metadata does not own up to.
void warnOfUnderstatedRegisters(const std::vector<KernelInfo>& kernels);

}  // namespace hipgauge::cli
