// The kernels that only judge the selection rules. Do not change a rule to suit them.
#pragma once

#include "common.hpp"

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

// In two and three dimensions, a thread per item: `n` is the side.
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
