// Five operations with many variants each, for judging the search. Sizes are multiples of 256.
#include "common.hpp"
#include "variant_lists.hpp"

/// The product of two matrices of side `n`.
template <unsigned Rows, unsigned Columns, unsigned Depth, unsigned MyRows, unsigned MyColumns>
__device__ void product(const float* a, const float* b, float* c, unsigned n) {
  constexpr unsigned across = Columns / MyColumns;
  constexpr unsigned threads = Rows / MyRows * across;
  __shared__ float left[Depth][Rows + 4];
  __shared__ float right[Depth][Columns];
  const unsigned row = threadIdx.x / across * MyRows;
  const unsigned column = threadIdx.x % across * MyColumns;
  float sums[MyRows][MyColumns] = {};
  for (unsigned start = 0; start < n; start += Depth) {
    for (unsigned i = threadIdx.x; i < Rows * Depth; i += threads) {
      left[i % Depth][i / Depth] = a[(blockIdx.y * Rows + i / Depth) * n + start + i % Depth];
    }
    for (unsigned i = threadIdx.x; i < Columns * Depth; i += threads) {
      right[i / Columns][i % Columns] =
          b[(start + i / Columns) * n + blockIdx.x * Columns + i % Columns];
    }
    __syncthreads();
#pragma unroll 2
    for (unsigned k = 0; k < Depth; ++k) {
#pragma unroll
      for (unsigned i = 0; i < MyRows * MyColumns; ++i) {
        sums[i / MyColumns][i % MyColumns] +=
            left[k][row + i / MyColumns] * right[k][column + i % MyColumns];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (unsigned i = 0; i < MyRows * MyColumns; ++i) {
    c[(blockIdx.y * Rows + row + i / MyColumns) * n + blockIdx.x * Columns + column +
      i % MyColumns] = sums[i / MyColumns][i % MyColumns];
  }
}

/// A square filter over an image of side `n`.
template <unsigned Columns, unsigned Rows, bool Staged>
__device__ void filter(const float* in, float* out, unsigned n) {
  extern __shared__ float staged[];
  const unsigned left = blockIdx.x * blockDim.x * Columns;
  const unsigned top = blockIdx.y * blockDim.y * Rows;
  const unsigned pitch = Staged ? blockDim.x * Columns + filterSide - 1 : n;
  if constexpr (Staged) {
    for (unsigned y = threadIdx.y; y < blockDim.y * Rows + filterSide - 1; y += blockDim.y) {
      FOR_EACH_SLOT(x, pitch) { staged[y * pitch + x] = in[(top + y) * n + left + x]; }
    }
    __syncthreads();
  }
  const float* tile = Staged ? staged : in + top * n + left;
  float sums[Columns * Rows] = {};
#pragma unroll 1
  for (unsigned dx = 0; dx < filterSide; ++dx) {
#pragma unroll
    for (unsigned i = 0; i < Columns * Rows * filterSide; ++i) {
      const unsigned mine = i / filterSide;
      const unsigned y = threadIdx.y * Rows + mine / Columns + i % filterSide;
      sums[mine] += tile[y * pitch + mine % Columns * blockDim.x + threadIdx.x + dx] *
                    static_cast<float>(dx + i % filterSide);
    }
  }
#pragma unroll
  for (unsigned mine = 0; mine < Columns * Rows; ++mine) {
    const unsigned x = left + mine % Columns * blockDim.x + threadIdx.x;
    const unsigned y = top + threadIdx.y * Rows + mine / Columns;
    if (x < n && y < n) out[y * n + x] = sums[mine];
  }
}

/// The potential at each of `n` bodies from the first 3,072, which every block size divides.
template <unsigned Each, unsigned Unroll, bool Staged>
__device__ void bodies(const float4* all, float* out, unsigned n) {
  extern __shared__ float4 others[];
  const unsigned first = blockIdx.x * blockDim.x * Each + threadIdx.x;
  float4 mine[Each];
  for (unsigned i = 0; i < Each; ++i) mine[i] = all[first + i * blockDim.x];
  for (unsigned start = 0; start < 3072; start += blockDim.x) {
    if constexpr (Staged) {
      __syncthreads();
      others[threadIdx.x] = all[start + threadIdx.x];
      __syncthreads();
    }
#pragma unroll Unroll
    for (unsigned k = 0; k < blockDim.x; ++k) {
      const float4 other = Staged ? others[k] : all[start + k];
      for (float4& body : mine) {
        const float dx = body.x - other.x;
        const float dy = body.y - other.y;
        const float dz = body.z - other.z;
        body.w += other.w * rsqrtf(dx * dx + dy * dy + dz * dz + 1e-3F);
      }
    }
  }
  for (unsigned i = 0; i < Each; ++i) {
    if (first + i * blockDim.x < n) out[first + i * blockDim.x] = mine[i].w;
  }
}

/// The transpose of a matrix of side `n`.
template <unsigned Columns, unsigned Rows, unsigned Padding>
__device__ void flip(const float* in, float* out, unsigned n) {
  __shared__ float tile[Rows][Columns + Padding];
  const unsigned left = blockIdx.x * Columns;
  const unsigned top = blockIdx.y * Rows;
  FOR_EACH_SLOT(i, Columns * Rows) {
    tile[i / Columns][i % Columns] = in[(top + i / Columns) * n + left + i % Columns];
  }
  __syncthreads();
  FOR_EACH_SLOT(i, Columns * Rows) {
    out[(left + i / Rows) * n + top + i % Rows] = tile[i % Rows][i / Rows];
  }
}

/// The sum of `n` floats.
template <unsigned Loads, unsigned Floats>
__device__ void total(const float* in, float* out, unsigned n) {
  struct alignas(Floats * sizeof(float)) Load {
    float values[Floats];
  };
  float sum = 0;
#pragma unroll
  for (unsigned k = 0; k < Loads; ++k) {
    const unsigned i = (blockIdx.x * Loads + k) * blockDim.x + threadIdx.x;
    const Load load = i < n / Floats ? reinterpret_cast<const Load*>(in)[i] : Load{};
    for (const float value : load.values) sum += value;
  }
  sum = blockSum(sum);
  if (threadIdx.x == 0) atomicAdd(out, sum);
}

#define PRODUCT(m, c, k, r, s) \
  KERNEL(product_##m##_##c##_##k##_##r##_##s) { product<m, c, k, r, s>(in, in + n * n, out, n); }
#define FILTER(x, y, staged) \
  KERNEL(filter_##x##_##y##_##staged) { filter<x, y, (staged) != 0>(in, out, n); }
#define BODIES(each, unroll, staged)                                                  \
  KERNEL(bodies_##each##_##unroll##_##staged) {                                       \
    bodies<each, unroll, (staged) != 0>(reinterpret_cast<const float4*>(in), out, n); \
  }
#define FLIP(x, y, padding) \
  KERNEL(flip_##x##_##y##_##padding) { flip<x, y, padding>(in, out, n); }
#define TOTAL(loads, floats) \
  KERNEL(total_##loads##_##floats) { total<loads, floats>(in, out, n); }

PRODUCT_VARIANTS(PRODUCT)
FILTER_VARIANTS(FILTER)
BODIES_VARIANTS(BODIES)
FLIP_VARIANTS(FLIP)
TOTAL_VARIANTS(TOTAL)
