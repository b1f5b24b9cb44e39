// What chevrons.hip, which a GPU compiler builds, offers to the benchmark.
#pragma once

#include <hip/hip_runtime_api.h>

using Scale = void (*)(float* values, float factor, int n);

/// A `__global__` function that does nothing for `n` of 0.
Scale scaleFunction();

/// Launches it as an application would before hipgauge, with a thread for each of `items`.
void scaleWithChevrons(unsigned items, hipStream_t stream);
