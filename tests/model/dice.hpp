#pragma once

#include <cstddef>
#include <random>

namespace hipgauge::test {

/// Seeded numbers that are the same on every standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int between(int least, int most) {
    return least + static_cast<int>(engine_() % static_cast<unsigned>(most - least + 1));
  }
  bool oneIn(int n) { return between(1, n) == 1; }

  /// Half the time a multiple of `granule` or next to one, where rounding errors live.
  int nearEdges(int most, int granule) {
    const int value = between(0, most);
    const int edge = value / granule * granule + between(-1, 1);
    return oneIn(2) && edge >= 0 && edge <= most ? edge : value;
  }

  /// Shared memory: none, a little, or up to `most`.
  std::size_t bytes(int most) {
    return oneIn(4) ? 0 : static_cast<std::size_t>(nearEdges(most >> between(0, 5), 128));
  }

 private:
  std::mt19937 engine_;
};

}  // namespace hipgauge::test
