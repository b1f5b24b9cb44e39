#include <hip/hip_runtime.h>

#include "chevrons.hpp"

namespace {

__global__ void scale(float* values, float factor, int n) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) values[i] *= factor;
}

}  // namespace

Scale scaleFunction() { return &scale; }

void scaleWithChevrons(unsigned items, hipStream_t stream) {
  scale<<<(items + 255) / 256, 256, 0, stream>>>(nullptr, 2, 0);
}
