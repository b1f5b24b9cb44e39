// The kernels whose timings the selection rules were designed on.
#pragma once

#include "common.hpp"

KERNEL(saxpy) {
  FOR_EACH_ITEM(i) { out[i] = 0.5F * out[i] + in[i]; }
}

KERNEL(fill) {
  FOR_EACH_ITEM(i) { out[i] = static_cast<float>(i); }
}

KERNEL(polynomial) {
  FOR_EACH_ITEM(i) {
    const float x = in[i];
    float y = 1;
#pragma unroll
    for (int k = 0; k < 256; ++k) y = y * x + 0.25F;
    out[i] = y;
  }
}

KERNEL(gather) {
  FOR_EACH_ITEM(i) { out[i] = in[keys[i] % n]; }
}

KERNEL(stencil) {
  FOR_EACH_ITEM(i) {
    float sum = 0;
#pragma unroll
    for (unsigned k = 0; k < 7; ++k) sum += in[i + k] * static_cast<float>(k + 1);
    out[i] = sum;
  }
}

KERNEL(sineTable) {
  __shared__ float table[2048];
  FOR_EACH_SLOT(slot, 2048) { table[slot] = sinf(static_cast<float>(slot) * 0.003F); }
  __syncthreads();
  FOR_EACH_ITEM(i) { out[i] = table[static_cast<int>(in[i] * 2047)]; }
}

KERNEL(histogram) {
  __shared__ unsigned bins[256];
  FOR_EACH_SLOT(slot, 256) { bins[slot] = 0; }
  __syncthreads();
  FOR_EACH_ITEM(i) { atomicAdd(&bins[keys[i] % 256], 1U); }
  __syncthreads();
  FOR_EACH_SLOT(slot, 256) { atomicAdd(reinterpret_cast<unsigned*>(out) + slot, bins[slot]); }
}

KERNEL(treeSum) {
  extern __shared__ float partial[];
  float sum = 0;
  FOR_EACH_ITEM(i) { sum += in[i]; }
  partial[threadIdx.x] = sum;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(out, partial[0]);
}

KERNEL(waveNorm) {
  float sum = 0;
  FOR_EACH_ITEM(i) { sum += in[i] * in[i]; }
  sum = waveSum(sum);
  if (threadIdx.x % warpSize == 0) atomicAdd(out, sum);
}

KERNEL(scatterAdd) {
  FOR_EACH_ITEM(i) { atomicAdd(&out[keys[i] % (1U << 20)], in[i]); }
}

KERNEL(mandelbrot) {
  const unsigned side = static_cast<unsigned>(sqrtf(static_cast<float>(n)));
  FOR_EACH_ITEM(i) {
    const unsigned row = i / side;
    const float re = 3 * static_cast<float>(i % side) / static_cast<float>(side) - 2;
    const float im = 3 * static_cast<float>(row) / static_cast<float>(side) - 1.5F;
    float x = 0;
    float y = 0;
    int step = 0;
    for (; step < 256 && x * x + y * y < 4; ++step) {
      const float next = x * x - y * y + re;
      y = 2 * x * y + im;
      x = next;
    }
    out[i] = static_cast<float>(step);
  }
}

// One run of 64 items in 32 is a hundred times the work of the others.
KERNEL(raggedRows) {
  FOR_EACH_ITEM(i) {
    const unsigned length = keys[i / 64] % 32 == 0 ? 400 : 4;
    float sum = 0;
    for (unsigned k = 0; k < length; ++k) sum += in[i + k];
    out[i] = sum;
  }
}

KERNEL(manyRegisters) {
  FOR_EACH_ITEM(i) {
    float state[72];
#pragma unroll
    for (int k = 0; k < 72; ++k) state[k] = in[i] + static_cast<float>(k);
#pragma unroll 1
    for (int round = 0; round < 3; ++round) {
#pragma unroll
      for (int k = 0; k < 72; ++k) state[k] = state[k] * 0.01F + state[(k + 29) % 72];
    }
    float sum = 0;
#pragma unroll
    for (const float value : state) sum += value;
    out[i] = sum;
  }
}

// Each thread keeps 40 words in shared memory.
KERNEL(sharedScratch) {
  extern __shared__ float scratch[];
  float* mine = scratch + threadIdx.x;
  FOR_EACH_ITEM(i) {
    for (unsigned k = 0; k < 40; ++k) mine[k * blockDim.x] = in[i] * static_cast<float>(k);
    out[i] = mine[keys[i] % 40 * blockDim.x] + mine[keys[i] / 64 % 40 * blockDim.x];
  }
}

// In two dimensions, a thread per item: `n` is the side.
KERNEL(blur2d) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  float sum = 0;
  for (unsigned dy = 0; dy < 3; ++dy) {
    for (unsigned dx = 0; dx < 3; ++dx) sum += in[(y + dy) * n + x + dx];
  }
  out[y * n + x] = sum;
}

KERNEL(add2d) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n) out[y * n + x] = in[y * n + x] + in[x];
}
