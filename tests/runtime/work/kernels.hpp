// What kernels.hip, which a GPU compiler builds, offers to the tests.
#pragma once

#include <hipgauge/runtime.hpp>

/// Adds 1 to each of `n` values, with any grid.
using Increment = void (*)(int* values, unsigned n);

/// A function that no test has launched yet, since hipgauge remembers each for good.
Increment freshIncrement();

/// Sets `values[i] = factor * i` through a template that takes a functor.
hipgauge::LaunchConfig launchFunctor(int* values, int n, int factor);

/// What `<<<>>>` does with one block of 64 threads.
void launchWithChevrons(Increment function, hipStream_t stream);
