#pragma once

#include <string>
#include <vector>

#include "flags/command.hpp"
#include "gate/limits.hpp"
#include "input/kernel_filter.hpp"
#include "input/read_binary.hpp"

// Flags that the build-time subcommands share.
namespace hipgauge::cli {

/// `--kernel` and `--target`.
void addFilterFlags(Command& command, detail::KernelFilter& filter);

/// `--max-regs`, `--max-spills` and the rest.
void addLimitFlags(Command& command, Limits& limits);

/// Reads binaries, usage files and directories. It prints nothing, so threads may call it.
detail::KernelsRead readRecords(const std::vector<std::string>& paths,
                                const detail::KernelFilter& filter);

/// Prints the warnings and returns the kernels.
std::vector<detail::KernelRecord> reported(detail::KernelsRead read);

}  // namespace hipgauge::cli
