#pragma once

#include <string>
#include <vector>

#include "flags/command.hpp"
#include "gate/check.hpp"
#include "input/read_binary.hpp"
#include "output/kernel_json.hpp"

// Flags and output that the build-time subcommands share.
namespace hipgauge::cli {

/// `--kernel` and `--target`.
void addFilterFlags(Command& command, detail::KernelFilter& filter);

/// `--max-regs`, `--max-spills` and the rest.
void addLimitFlags(Command& command, detail::Limits& limits);

/// Reads binaries, usage files and directories. It prints nothing, so threads may call it.
detail::KernelsRead readRecords(const std::vector<std::string>& paths,
                                const detail::KernelFilter& filter);

/// Prints the warnings and returns the kernels.
std::vector<detail::KernelRecord> reported(detail::KernelsRead read);

/// Fills the open array with an object for each kernel that has findings, and closes it.
void writeFindings(JsonWriter& json, const detail::CheckReport& report);

/// Prints a kernel's findings, and each distinct fix.
void printFindings(const detail::KernelFindings& entry);

}  // namespace hipgauge::cli
