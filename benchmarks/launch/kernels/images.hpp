// Kernels in two or three dimensions, with a thread per item: `n` is the side. The selection rules
// were designed on these.
#pragma once

#include "common.hpp"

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
