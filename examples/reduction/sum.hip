#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

// Adds `n` values to `*total`. The block must be a power of two, with one word of dynamic shared
// memory for each thread. Any grid will do.
extern "C" __global__ void sum(const unsigned* values, unsigned n, unsigned long long* total) {
  extern __shared__ unsigned long long partial[];
  unsigned long long mine = 0;
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    mine += values[i];
  }
  partial[threadIdx.x] = mine;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}
