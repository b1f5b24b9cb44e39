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

KERNEL(scaleVectors) {
  FOR_EACH_ITEM(i) {
    const float4 v = reinterpret_cast<const float4*>(in)[i];
    reinterpret_cast<float4*>(out)[i] = make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
  }
}

KERNEL(quantize) {
  FOR_EACH_ITEM(i) {
    reinterpret_cast<unsigned char*>(out)[i] = static_cast<unsigned char>(in[i] * 255);
  }
}

KERNEL(optionPrice) {
  FOR_EACH_ITEM(i) {
    const float spot = 50 + 50 * in[i];
    const float years = 0.25F + in[n + i];
    const float spread = 0.3F * sqrtf(years);
    const float d = (logf(spot / 75) + 0.065F * years) / spread;
    out[i] = 0.5F * spot * erfcf(-0.7071F * d) -
             37.5F * expf(-0.02F * years) * erfcf(-0.7071F * (d - spread));
  }
}

KERNEL(pointerChase) {
  FOR_EACH_ITEM(i) {
    unsigned at = i;
    for (int hop = 0; hop < 4; ++hop) at = keys[at] % (1U << 20);
    out[i] = in[at];
  }
}

KERNEL(laplacian) {
  FOR_EACH_ITEM(i) {
    const float* centre = in + i + 2048;
    out[i] = centre[-2048] + centre[-1] - 4 * centre[0] + centre[1] + centre[2048];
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

KERNEL(bucketMax) {
  FOR_EACH_ITEM(i) { atomicMax(reinterpret_cast<unsigned*>(out) + keys[i] % 65536, keys[i]); }
}

KERNEL(collatz) {
  FOR_EACH_ITEM(i) {
    unsigned steps = 0;
    for (unsigned value = i % 100000 + 1; value != 1 && steps < 400; ++steps) {
      value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    }
    out[i] = static_cast<float>(steps);
  }
}

// The work grows along the items, as in a triangular loop.
KERNEL(randomWalk) {
  FOR_EACH_ITEM(i) {
    const float along = static_cast<float>(i) / static_cast<float>(n);
    const int steps = static_cast<int>(300 * along * along * along * in[i]);
    unsigned state = keys[i] | 1U;
    for (int step = 0; step < steps; ++step) state = nextRandom(state);
    reinterpret_cast<unsigned*>(out)[i] = state;
  }
}

KERNEL(matrixSquare) {
  FOR_EACH_ITEM(i) {
    float a[49];
    float b[49];
#pragma unroll
    for (unsigned k = 0; k < 49; ++k) a[k] = in[i + k];
#pragma unroll 1
    for (int round = 0; round < 2; ++round) {
#pragma unroll
      for (int k = 0; k < 49; ++k) {
        b[k] = 0;
#pragma unroll
        for (int j = 0; j < 7; ++j) b[k] += a[k / 7 * 7 + j] * a[j * 7 + k % 7];
      }
#pragma unroll
      for (int k = 0; k < 49; ++k) a[k] = b[k];
    }
    out[i] = a[0] + a[8] + a[16] + a[24] + a[32] + a[40] + a[48];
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

KERNEL(rotate2d) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n) out[y * n + x] = in[(y + x / 8) * n + x + y / 8];
}

KERNEL(jacobi3d) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= n || y >= n || z >= n) return;
  const int row = static_cast<int>(n);
  const int plane = row * row;
  const float* centre = in + ((z + 1) * n + y) * n + x;
  out[(z * n + y) * n + x] =
      centre[-plane] + centre[-row] + centre[-1] + centre[1] + centre[row] + centre[plane];
}

KERNEL(largeTable) {
  __shared__ float table[10240];
  FOR_EACH_SLOT(slot, 10240) { table[slot] = in[slot]; }
  __syncthreads();
  FOR_EACH_ITEM(i) { out[i] = table[keys[i] % 10240]; }
}
