#pragma once

#include <cstddef>
#include <vector>

#include "disassembly/control_flow.hpp"

// A wave runs both sides of a divergent branch, with some lanes switched off in EXEC. Those lanes
// skip the code, and their registers keep their values. This finds the path that one lane takes.
namespace hipgauge::cli {

/// The lanes that a block switches off.
struct Wait {
  /// Where they run again.
  struct Resumption {
    std::size_t block = 0;
    /// The block starts an `else`, and ends by switching off the other lanes and not these.
    bool staysOn = false;
  };

  std::vector<std::size_t> skipped;  ///< The blocks that run meanwhile.
  std::vector<Resumption> resumptions;
};

/// One for each block. Most are empty.
std::vector<Wait> findWaits(const Function& function, Doubts& doubts);

/// Where a lane that is switched on goes after `block`.
std::vector<std::size_t> activeSuccessors(const Function& function, std::size_t block);

}  // namespace hipgauge::cli
