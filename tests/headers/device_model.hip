// The model inside a kernel, on values known only at run time. A call into the host's C library
// would fail to link.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

#include <hipgauge/model.hpp>

namespace hg = hipgauge;

extern "C" __global__ void evaluateModel(int regs, int block, int* out) {
  constexpr hg::DeviceSpec device = hg::devices::mi300x;
  const hg::KernelAttributes kernel{regs, 0, 1024, 0};
  out[0] = hg::occupancy(device, kernel, block).blocks;
  out[1] = hg::advise(device, kernel, block).next.value_or(hg::NextStep{}).fewerVgprs;
  out[2] = hg::largestBlock(device, kernel);
  out[3] = static_cast<int>(hg::selectLaunch(device, kernel, hg::Work::items(1000000)).block.x);
}
