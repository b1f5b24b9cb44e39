#include <hip/hip_runtime.h>

#include <hipgauge/hipgauge.hpp>

#include "global_functions.hpp"
#include "portable.hip"

namespace hg = hipgauge;

static __global__ void twin(int* value) { *value = 1; }

hg::Kernel<float, const float*, float*, int> globalSaxpy(hg::Device device) {
  return hg::kernel(&saxpy, device);
}
hg::Kernel<double*, double> globalScale() { return hg::kernel(&blas::scale<double>); }
hg::Kernel<char, Affine, Tag, Span> globalMixed() { return hg::kernel(&mixed); }
hg::Kernel<int*, int> globalStaged() { return hg::kernel(&staged); }
hg::Kernel<int*, int*> globalMeet() { return hg::kernel(&meet); }
hg::Kernel<int*> globalTwin() { return hg::kernel(&twin); }
void launchTwinWithChevrons(const hg::LaunchConfig& config, int* value) {
  twin<<<config.grid, config.block>>>(value);
}
