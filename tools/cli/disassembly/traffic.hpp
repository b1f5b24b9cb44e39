#pragma once

#include <hipgauge/model/attributes.hpp>
#include <string_view>
#include <vector>

#include "disassembly/control_flow.hpp"

// The instructions that move values out of registers and back.
namespace hipgauge::cli {

enum class Traffic {
  spill,          ///< Scratch, for a register that was spilled.
  privateMemory,  ///< Scratch, for an array, a struct or an argument.
  unknown,        ///< Scratch, for one of those two.
  sgprLane,       ///< An SGPR that is kept in a lane of a VGPR.
  agprCopy,       ///< A VGPR that may be kept in an AGPR.
};

struct Access {
  Site site;
  Traffic kind = Traffic::unknown;
  bool isStore = false;
};

struct Accesses {
  std::vector<Access> all;
  /// The code makes a generic pointer to scratch. What goes through it cannot be told from other
  /// flat loads and stores.
  bool hasFlatScratch = false;
};

/// `processor` is the kernel's target, with no features.
Accesses findAccesses(const CallTree& tree, const KernelAttributes& kernel,
                      std::string_view processor);

}  // namespace hipgauge::cli
