#pragma once

#include <optional>
#include <vector>

#include "disassembly/control_flow.hpp"

// Which vector registers hold a value that some lane has yet to read.
namespace hipgauge::cli {

struct Pressure {
  struct Point {
    Site site;
    int registers = 0;
  };

  /// Every instruction that can be reached. One in a callee counts what its caller keeps, too.
  std::vector<Point> points;
  /// Of the points with the most, the first in the deepest loop.
  Point peak;
  int agprsAtPeak = 0;
  /// For each register live at the peak, the nearest instruction that wrote it. None for the
  /// work-item ids, which a wave starts with.
  std::vector<std::optional<Site>> origins;
  Doubts doubts;
};

/// Where AGPRs have a file of their own, a point counts the fuller of the two files.
Pressure measurePressure(const CallTree& tree, bool hasSeparateAgprs);

}  // namespace hipgauge::cli
