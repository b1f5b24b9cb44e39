#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace hipgauge::test {

/// How often this thread has called `operator new`, which allocation_counter.cpp replaces.
std::size_t allocationCount() noexcept;

/// The fewest allocations of several runs, since HIP now and then refills a pool.
template <class Action>
std::size_t allocationsOf(const Action& action) {
  std::size_t fewest = SIZE_MAX;
  for (int i = 0; i < 20; ++i) {
    const std::size_t before = allocationCount();
    action();
    fewest = std::min(fewest, allocationCount() - before);
  }
  return fewest;
}

}  // namespace hipgauge::test
