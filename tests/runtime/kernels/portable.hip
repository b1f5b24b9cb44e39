// Kernels for every GPU, compiled both as a code object and as __global__ functions.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

#include "types.hpp"

extern "C" __global__ void saxpy(float a, const float* x, float* y, int n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < static_cast<unsigned>(n)) y[i] = a * x[i] + y[i];
}

extern "C" __global__ void nothing() {}

extern "C" __global__ void __launch_bounds__(128) bounded(int* threads) {
  if (blockIdx.x == 0 && threadIdx.x == 0) *threads = static_cast<int>(blockDim.x);
}

// Every kind of argument, with padding between them.
extern "C" __global__ void mixed(char small, Affine map, Tag /*unused*/, Span out) {
  *out.data = static_cast<int>(map.scale * small) + map.offset;
}

// Goes through its static shared memory and the last word of its dynamic shared memory.
extern "C" __global__ void staged(int* value, int dynamicWords) {
  __shared__ volatile int fixed[staticWords];
  extern __shared__ volatile int dynamic[];
  fixed[threadIdx.x] = *value;
  dynamic[dynamicWords - 1] = fixed[threadIdx.x] + 1;
  *value = dynamic[dynamicWords - 1];
}

// Counts the blocks that saw every other block arrive. The wait is bounded, so it cannot hang.
extern "C" __global__ void meet(int* arrived, int* sawAll) {
  if (threadIdx.x == 0) {
    const int all = static_cast<int>(gridDim.x);
    int seen = atomicAdd(arrived, 1) + 1;
    for (int tries = 0; tries < 100'000 && seen < all; ++tries) seen = atomicAdd(arrived, 0);
    if (seen == all) atomicAdd(sawAll, 1);
  }
  __syncthreads();
}

// On NVIDIA, holds all 16 of a block's named barriers.
extern "C" __global__ void barriers() {
#ifndef __HIP__
  asm volatile("bar.sync 15;");
#endif
}

namespace blas {

template <class T>
__global__ void scale(T* values, T factor) {
  values[threadIdx.x] *= factor;
}
template __global__ void scale<float>(float*, float);
template __global__ void scale<double>(double*, double);

__global__ void clear(int* value) { *value = 0; }
__global__ void clear(float* value) { *value = 0; }
__global__ void negate(int* value) { *value = -*value; }

}  // namespace blas
