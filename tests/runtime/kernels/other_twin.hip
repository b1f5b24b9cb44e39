#include <hip/hip_runtime.h>

static __global__ void twin(int* value) {
  __shared__ volatile int tile[8000];
  tile[threadIdx.x] = 2;
  *value = tile[0];
}

extern "C" const void* otherTwin() { return reinterpret_cast<const void*>(&twin); }
