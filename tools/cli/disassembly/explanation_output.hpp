#pragma once

#include "disassembly/explanation.hpp"
#include "input/kernel_query.hpp"
#include "output/json_writer.hpp"

namespace hipgauge::cli {

/// With a null `why`, only what the kernel's metadata says.
void printExplanation(const Subject& subject, const Explanation* why);

/// Writes `why` as a member of the open object.
void writeExplanation(JsonWriter& json, const Subject& subject, const Explanation* why);

}  // namespace hipgauge::cli
