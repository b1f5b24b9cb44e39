// Kernels with shared memory or reductions. The selection rules were designed on these.
#pragma once

#include "common.hpp"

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

// Each thread keeps 40 words in shared memory.
KERNEL(sharedScratch) {
  extern __shared__ float scratch[];
  float* mine = scratch + threadIdx.x;
  FOR_EACH_ITEM(i) {
    for (unsigned k = 0; k < 40; ++k) mine[k * blockDim.x] = in[i] * static_cast<float>(k);
    out[i] = mine[keys[i] % 40 * blockDim.x] + mine[keys[i] / 64 % 40 * blockDim.x];
  }
}

KERNEL(substitution) {
  __shared__ unsigned table[4096];
  FOR_EACH_SLOT(slot, 4096) { table[slot] = keys[slot]; }
  __syncthreads();
  FOR_EACH_ITEM(i) {
    unsigned word = keys[i];
    for (int round = 0; round < 3; ++round) word = table[word % 4096] ^ (word >> 8);
    reinterpret_cast<unsigned*>(out)[i] = word;
  }
}

KERNEL(wideHistogram) {
  __shared__ unsigned bins[4096];
  FOR_EACH_SLOT(slot, 4096) { bins[slot] = 0; }
  __syncthreads();
  FOR_EACH_ITEM(i) { atomicAdd(&bins[static_cast<int>(in[i] * 4095)], 1U); }
  __syncthreads();
  FOR_EACH_SLOT(slot, 4096) {
    if (bins[slot] != 0) atomicAdd(reinterpret_cast<unsigned*>(out) + slot, bins[slot]);
  }
}

KERNEL(dotProduct) {
  __shared__ float waves[32];
  float sum = 0;
  FOR_EACH_ITEM(i) { sum += in[i] * in[n + i]; }
  sum = waveSum(sum);
  if (threadIdx.x % warpSize == 0) waves[threadIdx.x / warpSize] = sum;
  __syncthreads();
  if (threadIdx.x < warpSize) {
    sum = waveSum(threadIdx.x < blockDim.x / warpSize ? waves[threadIdx.x] : 0);
    if (threadIdx.x == 0) atomicAdd(out, sum);
  }
}

KERNEL(nearestCentre) {
  __shared__ float centres[128];
  FOR_EACH_SLOT(slot, 128) { centres[slot] = in[slot]; }
  __syncthreads();
  FOR_EACH_ITEM(i) {
    float nearest = 4;
    for (int k = 0; k < 64; ++k) {
      const float dx = in[i] - centres[k];
      const float dy = in[n + i] - centres[64 + k];
      nearest = fminf(nearest, dx * dx + dy * dy);
    }
    out[i] = nearest;
  }
}

// Stages each tile in a static array that is sized for the largest block.
KERNEL(stagedFilter) {
  __shared__ float tile[6][1024];
  for (unsigned base = blockIdx.x * blockDim.x; base < n; base += gridDim.x * blockDim.x) {
    const unsigned i = base + threadIdx.x;
    for (unsigned row = 0; row < 6; ++row) tile[row][threadIdx.x] = in[i + 64 * row];
    __syncthreads();
    float sum = 0;
    for (unsigned row = 0; row < 6; ++row) sum += tile[row][threadIdx.x ^ (row + 1)];
    if (i < n) out[i] = sum;
    __syncthreads();
  }
}

KERNEL(largeTable) {
  __shared__ float table[10240];
  FOR_EACH_SLOT(slot, 10240) { table[slot] = in[slot]; }
  __syncthreads();
  FOR_EACH_ITEM(i) { out[i] = table[keys[i] % 10240]; }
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
