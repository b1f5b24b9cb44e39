#pragma once

#include <string>
#include <vector>

#include "flags/command.hpp"
#include "gate/check.hpp"
#include "input/read_binary.hpp"
#include "output/json_writer.hpp"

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

/// A string, or null if it is empty.
void writeTextOrNull(JsonWriter& json, std::string_view key, const std::string& text);

/// Writes `file`, `target` and `name` as members of the open object.
void writeIdentity(JsonWriter& json, const KernelUsage& kernel);

/// Writes a kernel's identity and attributes, with null for what its source does not state.
void writeRecord(JsonWriter& json, const detail::KernelRecord& record);

/// Fills the open array with an object for each kernel that has findings, and closes it.
void writeFindings(JsonWriter& json, const detail::CheckReport& report);

/// Prints a kernel's findings, and each distinct fix.
void printFindings(const detail::KernelFindings& entry);

}  // namespace hipgauge::cli
