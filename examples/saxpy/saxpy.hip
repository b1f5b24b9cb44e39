// nvcc needs no header for a kernel.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

extern "C" __global__ void saxpy(float a, const float* x, float* y, int n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < static_cast<unsigned>(n)) y[i] = a * x[i] + y[i];
}
