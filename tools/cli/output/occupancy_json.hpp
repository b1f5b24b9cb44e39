#pragma once

#include <hipgauge/model/advice.hpp>
#include <hipgauge/model/fill.hpp>
#include <hipgauge/model/occupancy_result.hpp>
#include <optional>

#include "output/json_writer.hpp"

namespace hipgauge::cli {

/// Each writes its argument's fields, under their C++ names, as members of the open object.
void writeOccupancy(JsonWriter& json, const Occupancy& occupancy);
void writeAdvice(JsonWriter& json, const Advice& advice);

/// Writes `fill`, `blocksPerRound`, `rounds` and `tail`, which are null if it is unknown.
void writeFill(JsonWriter& json, const std::optional<Fill>& filled);

}  // namespace hipgauge::cli
