#pragma once

#include "command.hpp"

// Each subcommand is one source file, which adds itself to the program.
namespace hipgauge::cli {

void addDevices(Program& program);
void addInspect(Program& program);

}  // namespace hipgauge::cli
