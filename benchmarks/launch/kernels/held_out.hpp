// The kernels that only judge the selection rules. Do not change a rule to suit them.
#pragma once

#include "common.hpp"

KERNEL(gatedUnit) {
  FOR_EACH_ITEM(i) { out[i] = in[i] / (1 + expf(-in[i])) * in[n + i]; }
}

KERNEL(unpackNibbles) {
  FOR_EACH_ITEM(i) {
    const unsigned nibble = keys[i / 8] >> 4 * (i % 8) & 15U;
    out[i] = in[i / 32] * (static_cast<float>(nibble) - 8);
  }
}

KERNEL(rotatePairs) {
  FOR_EACH_ITEM(i) {
    const unsigned position = i / 64;
    const float angle =
        static_cast<float>(position % 2048) * exp2f(-0.2F * static_cast<float>(i % 64));
    const float2 v = reinterpret_cast<const float2*>(in)[i];
    reinterpret_cast<float2*>(out)[i] =
        make_float2(v.x * cosf(angle) - v.y * sinf(angle), v.x * sinf(angle) + v.y * cosf(angle));
  }
}

// A banded sparse matrix times a vector. Most rows are short, and one in 64 is long.
KERNEL(sparseRows) {
  FOR_EACH_ITEM(i) {
    const unsigned length = keys[i] % 64 == 0 ? 40 : 1 + keys[i] % 5;
    float sum = 0;
    for (unsigned k = 0; k < length; ++k) sum += in[n + i + k] * in[i + keys[i + k] % 256];
    out[i] = sum;
  }
}

KERNEL(cubeRoot) {
  FOR_EACH_ITEM(i) {
    const float target = 1 + 1e6F * in[i / 512] * in[i / 512] * in[i];
    float x = target;
    for (int step = 0; step < 64 && x * x * x > 1.001F * target; ++step) {
      x = (2 * x + target / (x * x)) / 3;
    }
    out[i] = x;
  }
}

KERNEL(palette) {
  __shared__ float colours[3][256];
  FOR_EACH_SLOT(slot, 768) { colours[slot / 256][slot % 256] = in[slot]; }
  __syncthreads();
  FOR_EACH_ITEM(i) {
    for (unsigned channel = 0; channel < 3; ++channel) {
      out[channel * n + i] = colours[channel][keys[i] % 256];
    }
  }
}

// A table in shared memory, and much work for each item.
KERNEL(potential) {
  __shared__ float4 charges[128];
  FOR_EACH_SLOT(slot, 128) { charges[slot] = reinterpret_cast<const float4*>(in)[slot]; }
  __syncthreads();
  FOR_EACH_ITEM(i) {
    float sum = 0;
    for (const float4& charge : charges) {
      const float dx = in[i] - charge.x;
      const float dy = in[n + i] - charge.y;
      sum += charge.w * rsqrtf(dx * dx + dy * dy + charge.z);
    }
    out[i] = sum;
  }
}

KERNEL(squaredError) {
  float sum = 0;
  FOR_EACH_ITEM(i) { sum += (in[i] - in[n + i]) * (in[i] - in[n + i]); }
  sum = blockSum(sum);
  if (threadIdx.x == 0) atomicAdd(out, sum);
}

KERNEL(classCounts) {
  __shared__ unsigned counts[2000];
  FOR_EACH_SLOT(slot, 2000) { counts[slot] = 0; }
  __syncthreads();
  FOR_EACH_ITEM(i) { atomicAdd(&counts[keys[i] % 1000 * 2 + (in[i] < 0.5F ? 1 : 0)], 1U); }
  __syncthreads();
  FOR_EACH_SLOT(slot, 2000) { atomicAdd(reinterpret_cast<unsigned*>(out) + slot, counts[slot]); }
}

// Each thread stages one value in dynamic shared memory for its neighbour.
KERNEL(differences) {
  extern __shared__ float staged[];
  for (unsigned base = blockIdx.x * blockDim.x; base < n; base += gridDim.x * blockDim.x) {
    const unsigned i = base + threadIdx.x;
    staged[threadIdx.x] = in[i];
    __syncthreads();
    const float next = threadIdx.x + 1 < blockDim.x ? staged[threadIdx.x + 1] : in[i + 1];
    if (i < n) out[i] = next - staged[threadIdx.x];
    __syncthreads();
  }
}

// In two dimensions, a thread per item: `n` is the side.
KERNEL(halve2d) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  const float* corner = in + 4 * y * n + 2 * x;
  out[y * n + x] = 0.25F * (corner[0] + corner[1] + corner[2 * n] + corner[2 * n + 1]);
}

KERNEL(thinProduct2d) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  float sum = 0;
  for (unsigned k = 0; k < 16; ++k) sum += in[16 * y + k] * in[(16 + k) * n + x];
  out[y * n + x] = sum;
}
