#pragma once

#include <cstddef>

namespace hipgauge::test {

/// How often this thread has called `operator new`, which allocation_counter.cpp replaces.
std::size_t allocationCount() noexcept;

}  // namespace hipgauge::test
