// What the benchmark's kernels share. They all take the same arguments, so that one harness runs
// them all: `in` holds random floats in [0, 1), and `keys` random 32-bit words.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

#define KERNEL(name)                                                                  \
  extern "C" __global__ void name([[maybe_unused]] const float* __restrict__ in,      \
                                  [[maybe_unused]] const unsigned* __restrict__ keys, \
                                  float* __restrict__ out, unsigned n)

// With a thread per item this loop runs once, so each kernel serves both kinds of launch.
#define FOR_EACH_ITEM(i) \
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)

#define FOR_EACH_SLOT(slot, count) \
  for (unsigned slot = threadIdx.x; slot < (count); slot += blockDim.x)

/// The value in the lane whose number differs by `mask`.
__device__ inline float fromLaneXor(float value, int mask) {
#ifdef __HIP__
  return __shfl_xor(value, mask);
#else
  return __shfl_xor_sync(~0U, value, mask);
#endif
}

/// Combines a value over a block of whole waves, and gives every thread the result.
template <class Combine>
__device__ float overBlock(float value, float neutral, Combine combine) {
  __shared__ float waves[32];
  const auto overWave = [&] {
    for (int mask = warpSize / 2; mask > 0; mask /= 2)
      value = combine(value, fromLaneXor(value, mask));
  };
  overWave();
  if (blockDim.x <= warpSize) return value;
  const unsigned lane = threadIdx.x % warpSize;
  __syncthreads();
  if (lane == 0) waves[threadIdx.x / warpSize] = value;
  __syncthreads();
  value = lane < blockDim.x / warpSize ? waves[lane] : neutral;
  overWave();
  return value;
}

__device__ inline float blockSum(float value) {
  return overBlock(value, 0, [](float a, float b) { return a + b; });
}

/// For values that are not negative.
__device__ inline float blockMax(float value) {
  return overBlock(value, 0, [](float a, float b) { return fmaxf(a, b); });
}

/// The sum over a wave, in its first lane.
__device__ inline float waveSum(float value) {
  for (auto offset = static_cast<unsigned>(warpSize) / 2; offset > 0; offset /= 2) {
#ifdef __HIP__
    value += __shfl_down(value, offset);
#else
    value += __shfl_down_sync(~0U, value, offset);
#endif
  }
  return value;
}

__device__ inline unsigned nextRandom(unsigned state) {
  state ^= state << 13;
  state ^= state >> 17;
  return state ^ (state << 5);
}
