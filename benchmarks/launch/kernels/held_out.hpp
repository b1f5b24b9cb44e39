// The kernels that only judge the selection rules. Do not change a rule to suit them.
#pragma once

#include "common.hpp"

KERNEL(triad) {
  FOR_EACH_ITEM(i) { out[i] = in[i] + 3 * in[n + i]; }
}

KERNEL(adamStep) {
  FOR_EACH_ITEM(i) {
    const float mean = 0.9F * out[n + i] + 0.1F * in[i];
    const float square = 0.99F * fabsf(out[2 * n + i]) + 0.01F * in[i] * in[i];
    out[n + i] = mean;
    out[2 * n + i] = square;
    out[i] -= 1e-3F * mean / (sqrtf(square) + 1e-6F);
  }
}

KERNEL(gelu) {
  FOR_EACH_ITEM(i) {
    const float x = 4 * in[i] - 2;
    out[i] = 0.5F * x * (1 + tanhf(0.7979F * (x + 0.0447F * x * x * x)));
  }
}

KERNEL(reverse) {
  FOR_EACH_ITEM(i) {
    reinterpret_cast<float2*>(out)[i] = reinterpret_cast<const float2*>(in)[n - 1 - i];
  }
}

KERNEL(hashRounds) {
  FOR_EACH_ITEM(i) {
    unsigned word = keys[i];
#pragma unroll
    for (unsigned round = 0; round < 24; ++round) word = nextRandom(word) * 0x9E3779B1U + round;
    reinterpret_cast<unsigned*>(out)[i] = word;
  }
}

KERNEL(binarySearch) {
  FOR_EACH_ITEM(i) {
    unsigned at = 0;
    for (unsigned step = 1U << 11; step > 0; step /= 2) at += keys[at + step] < keys[i] ? step : 0;
    out[i] = in[at];
  }
}

KERNEL(gammaCurve) {
  __shared__ float curve[8192];
  FOR_EACH_SLOT(slot, 8192) { curve[slot] = sqrtf(static_cast<float>(slot) / 8191); }
  __syncthreads();
  FOR_EACH_ITEM(i) { out[i] = curve[static_cast<int>(in[i] * 8191)]; }
}

KERNEL(checksum) {
  __shared__ unsigned table[1024];
  FOR_EACH_SLOT(slot, 1024) { table[slot] = keys[slot]; }
  __syncthreads();
  FOR_EACH_ITEM(i) {
    unsigned sum = 0;
    for (unsigned byte = 0; byte < 4; ++byte)
      sum ^= table[256 * byte + (keys[i] >> 8 * byte) % 256];
    reinterpret_cast<unsigned*>(out)[i] = sum;
  }
}

KERNEL(jointHistogram) {
  constexpr unsigned side = 80;
  __shared__ unsigned bins[side * side];
  FOR_EACH_SLOT(slot, side * side) { bins[slot] = 0; }
  __syncthreads();
  FOR_EACH_ITEM(i) {
    atomicAdd(&bins[keys[i] % side * side + static_cast<unsigned>(in[i] * side) % side], 1U);
  }
  __syncthreads();
  FOR_EACH_SLOT(slot, side * side) {
    if (bins[slot] != 0) atomicAdd(reinterpret_cast<unsigned*>(out) + slot, bins[slot]);
  }
}

KERNEL(blockMaximum) {
  float most = 0;
  FOR_EACH_ITEM(i) { most = fmaxf(most, in[i]); }
  most = blockMax(most);
  if (threadIdx.x == 0) atomicMax(reinterpret_cast<unsigned*>(out), __float_as_uint(most));
}

// Draws until one is accepted, which takes 16 tries on average.
KERNEL(rejection) {
  FOR_EACH_ITEM(i) {
    unsigned state = keys[i] | 1U;
    for (int tries = 0; tries < 200 && state % 16 != 0; ++tries) state = nextRandom(state);
    reinterpret_cast<unsigned*>(out)[i] = state;
  }
}

// One stretch of 2,048 items in ten needs many more steps, as cells near a shock do.
KERNEL(hotSpots) {
  FOR_EACH_ITEM(i) {
    const int steps = keys[i / 2048] % 10 == 0 ? 300 : 6;
    float x = in[i];
    for (int step = 0; step < steps; ++step) x = 3.7F * x * (1 - x);
    out[i] = x;
  }
}

// Stages a tile and its halo in a static array that is sized for the largest block.
KERNEL(haloSmooth) {
  __shared__ float tile[1024 + 8];
  for (unsigned base = blockIdx.x * blockDim.x; base < n; base += gridDim.x * blockDim.x) {
    FOR_EACH_SLOT(slot, blockDim.x + 8) { tile[slot] = in[base + slot]; }
    __syncthreads();
    float sum = 0;
    for (unsigned k = 0; k < 9; ++k) sum += tile[threadIdx.x + k];
    if (base + threadIdx.x < n) out[base + threadIdx.x] = sum;
    __syncthreads();
  }
}

// In two dimensions, a thread per item: `n` is the side.
KERNEL(sobel2d) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  const auto at = [&](unsigned dx, unsigned dy) { return in[(y + dy) * n + x + dx]; };
  const float across = at(2, 0) + 2 * at(2, 1) + at(2, 2) - at(0, 0) - 2 * at(0, 1) - at(0, 2);
  const float down = at(0, 2) + 2 * at(1, 2) + at(2, 2) - at(0, 0) - 2 * at(1, 0) - at(2, 0);
  out[y * n + x] = sqrtf(across * across + down * down);
}

KERNEL(transpose2d) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n) out[y * n + x] = in[x * n + y];
}
