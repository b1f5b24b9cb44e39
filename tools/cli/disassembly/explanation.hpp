#pragma once

#include <cstdint>
#include <hipgauge/binary/kernel_info.hpp>
#include <optional>
#include <string>
#include <vector>

#include "disassembly/disassembler.hpp"
#include "disassembly/traffic.hpp"

// What `hipgauge why` finds in a kernel, added up by source line.
namespace hipgauge::cli {

/// A source line. Where there is none, a basic block.
struct Place {
  /// The line, and then those that it was inlined at or called from. Empty if it is unknown.
  Frames frames;
  std::string function;       ///< Mangled. Empty if it has no symbol.
  std::uint64_t address = 0;  ///< Of the first instruction that counts here.
};

struct TrafficRow {
  Place place;
  Traffic kind = Traffic::unknown;
  int loopDepth = 0;
  int loads = 0;
  int stores = 0;
};

struct RegisterRow {
  Place place;
  int registers = 0;
};

struct Explanation {
  // Each has the deepest loops first, and then the most instructions.
  std::vector<TrafficRow> scratch, sgprLanes, agprCopies;

  int peak = 0;
  int agprsAtPeak = 0;
  std::vector<RegisterRow> live;     ///< The most that is live at each place, the largest first.
  std::vector<RegisterRow> origins;  ///< Where the values at the peak come from, the most first.
  int idsAtPeak = 0;                 ///< Registers there that still hold the work-item ids.
  std::vector<int> profile;          ///< Live at each of the kernel's own instructions.

  Doubts doubts;
  std::vector<std::string> notes;  ///< What is missing, and how to get it.
};

/// Throws `Error` if the kernel cannot be disassembled.
Explanation explainKernel(Disassembler& disassembler, const KernelInfo& kernel);

}  // namespace hipgauge::cli
