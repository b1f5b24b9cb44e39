// The forward pass of flash attention in single precision: softmax(Q K' / sqrt(d)) V, a tile of
// keys at a time, with a running maximum and sum in place of the whole score matrix.
//
// It uses compiler builtins and no HIP header, so any clang that knows the target can build it.
#include "tiles.hpp"

#ifdef __HIP__
#define DEVICE __attribute__((device, always_inline)) inline
#define SHARED __attribute__((shared))
#define KERNEL(threads) __attribute__((global, amdgpu_flat_work_group_size(1, threads)))
DEVICE int threadIndex() { return static_cast<int>(__builtin_amdgcn_workitem_id_x()); }
DEVICE int tileIndex() { return static_cast<int>(__builtin_amdgcn_workgroup_id_x()); }
DEVICE int headIndex() { return static_cast<int>(__builtin_amdgcn_workgroup_id_y()); }
DEVICE float exponent2(float x) { return __builtin_exp2f(x); }
DEVICE float larger(float a, float b) { return __builtin_fmaxf(a, b); }
DEVICE float fromLaneXor(float value, int mask) {
  const int bits = __builtin_bit_cast(int, value);
  return __builtin_bit_cast(float, __builtin_amdgcn_ds_bpermute((threadIndex() ^ mask) * 4, bits));
}
DEVICE void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#else
#define DEVICE __device__ __forceinline__
#define SHARED __shared__
#define KERNEL(threads) __global__ __launch_bounds__(threads)
DEVICE int threadIndex() { return threadIdx.x; }
DEVICE int tileIndex() { return blockIdx.x; }
DEVICE int headIndex() { return blockIdx.y; }
DEVICE float exponent2(float x) { return exp2f(x); }
DEVICE float larger(float a, float b) { return fmaxf(a, b); }
DEVICE float fromLaneXor(float value, int mask) { return __shfl_xor_sync(~0U, value, mask); }
DEVICE void barrier() { __syncthreads(); }
#endif

using attention::headSize;
using attention::padding;

struct alignas(16) Four {
  float at[4];
};

// Sixteen neighbouring threads share a query. Each takes four of the output's columns.
constexpr int lanes = headSize / 4;
constexpr float minusInfinity = -1e30F;

extern SHARED Four sharedMemory[];

DEVICE float sumOverLanes(float value) {
#pragma unroll
  for (int mask = 1; mask < lanes; mask *= 2) value += fromLaneXor(value, mask);
  return value;
}

DEVICE float largestOverLanes(float value) {
#pragma unroll
  for (int mask = 1; mask < lanes; mask *= 2) value = larger(value, fromLaneXor(value, mask));
  return value;
}

/// Copies `Rows` rows from `first` on into shared memory, with zeros past the end.
template <int Rows, int Threads>
DEVICE void loadTile(Four* tile, int stride, const Four* matrix, int first, int length) {
  for (int i = threadIndex(); i < Rows * lanes; i += Threads) {
    const int row = i / lanes;
    tile[row * stride + i % lanes] = first + row < length ? matrix[first * lanes + i] : Four{};
  }
}

/// Adds the products of this thread's queries and keys.
template <int Stride, int Rows, int Columns>
DEVICE void addScores(float (&score)[Rows][Columns], const Four* qTile, const Four* kTile,
                      int firstRow, int lane) {
#pragma unroll 1
  for (int d = 0; d < lanes; ++d) {
    Four query[Rows];
#pragma unroll
    for (int r = 0; r < Rows; ++r) query[r] = qTile[(firstRow + r) * Stride + d];
#pragma unroll
    for (int c = 0; c < Columns; ++c) {
      const Four key = kTile[(c * lanes + lane) * Stride + d];
#pragma unroll
      for (int i = 0; i < Rows * 4; ++i) score[i / 4][c] += query[i / 4].at[i % 4] * key.at[i % 4];
    }
  }
}

/// Adds a tile of values, weighted, to this thread's part of the output.
template <int Keys, int Stride, int Rows>
DEVICE void addValues(Four (&result)[Rows], const Four* weights, const Four* vTile, int firstRow,
                      int lane) {
#pragma unroll 1
  for (int j = 0; j < Keys / 4; ++j) {
    Four value[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) value[i] = vTile[(4 * j + i) * lanes + lane];
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const Four weight = weights[(firstRow + r) * Stride + j];
#pragma unroll
      for (int i = 0; i < 16; ++i) result[r].at[i % 4] += weight.at[i / 4] * value[i / 4].at[i % 4];
    }
  }
}

template <int Queries, int Keys, int Threads>
DEVICE void attend(const Four* q, const Four* k, const Four* v, Four* out, int length) {
  constexpr int rows = Queries * lanes / Threads;  // queries in each thread
  constexpr int columns = Keys / lanes;            // keys in each thread
  constexpr int stride = (headSize + padding) / 4;
  constexpr int weightStride = (Keys + padding) / 4;
  constexpr float scale = 1.442695F / 8;  // log2(e) / sqrt(headSize)

  Four* qTile = sharedMemory;
  Four* kTile = qTile + Queries * stride;
  Four* vTile = kTile + Keys * stride;
  Four* weights = vTile + Keys * lanes;
  const int lane = threadIndex() % lanes;
  const int firstRow = threadIndex() / lanes * rows;
  const int firstQuery = tileIndex() * Queries;
  const long head = static_cast<long>(headIndex()) * length * lanes;

  Four result[rows] = {};
  float total[rows] = {};
  float peak[rows];
#pragma unroll
  for (int r = 0; r < rows; ++r) peak[r] = minusInfinity;
  loadTile<Queries, Threads>(qTile, stride, q + head, firstQuery, length);

  for (int firstKey = 0; firstKey < length; firstKey += Keys) {
    barrier();
    loadTile<Keys, Threads>(kTile, stride, k + head, firstKey, length);
    loadTile<Keys, Threads>(vTile, lanes, v + head, firstKey, length);
    barrier();

    float score[rows][columns] = {};
    addScores<stride>(score, qTile, kTile, firstRow, lane);

#pragma unroll
    for (int r = 0; r < rows; ++r) {
      float newPeak = peak[r];
#pragma unroll
      for (int c = 0; c < columns; ++c) {
        score[r][c] = firstKey + c * lanes + lane < length ? score[r][c] * scale : minusInfinity;
        newPeak = larger(newPeak, score[r][c]);
      }
      newPeak = largestOverLanes(newPeak);
      const float decay = exponent2(peak[r] - newPeak);
      peak[r] = newPeak;
      total[r] *= decay;
#pragma unroll
      for (int i = 0; i < 4; ++i) result[r].at[i] *= decay;
#pragma unroll
      for (int c = 0; c < columns; ++c) {
        const float weight = exponent2(score[r][c] - newPeak);
        total[r] += weight;
        weights[(firstRow + r) * weightStride + (c * lanes + lane) / 4].at[lane % 4] = weight;
      }
    }
    barrier();

    addValues<Keys, weightStride>(result, weights, vTile, firstRow, lane);
  }

#pragma unroll
  for (int r = 0; r < rows; ++r) {
    total[r] = sumOverLanes(total[r]);
#pragma unroll
    for (int i = 0; i < 4; ++i) result[r].at[i] /= total[r];
    const int query = firstQuery + firstRow + r;
    if (query < length) out[head + query * lanes + lane] = result[r];
  }
}

#define DEFINE_KERNEL(queries, keys, threads)                                  \
  extern "C" KERNEL(threads) void attention_q##queries##_k##keys##_t##threads( \
      const Four* q, const Four* k, const Four* v, Four* out, int length) {    \
    attend<queries, keys, threads>(q, k, v, out, length);                      \
  }
ATTENTION_VARIANTS(DEFINE_KERNEL)
