#pragma once

#include "flags/command.hpp"
#include "gate/limits.hpp"

// Flags that the build-time subcommands share.
namespace hipgauge::cli {

/// `--max-regs`, `--max-spills` and the rest.
void addLimitFlags(Command& command, Limits& limits);

}  // namespace hipgauge::cli
