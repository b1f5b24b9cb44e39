#pragma once

#include "command.hpp"

// Each subcommand is one source file, which adds itself to the program.
namespace hipgauge::cli {

void addDevices(Program& program);
void addInspect(Program& program);
void addOccupancy(Program& program);
void addReport(Program& program);

}  // namespace hipgauge::cli
