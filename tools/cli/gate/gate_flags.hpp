#pragma once

#include "flags/command.hpp"
#include "gate/limits.hpp"

// Flags that the build-time subcommands share.
namespace hipgauge::cli {

/// `--max-regs`, `--max-spills` and the rest.
void addLimitFlags(Command& command, Limits& limits);

/// What `--markdown` does: replaces the file, or adds to it if it is `$GITHUB_STEP_SUMMARY`.
void writeMarkdown(const std::string& path, const std::string& text);

}  // namespace hipgauge::cli
