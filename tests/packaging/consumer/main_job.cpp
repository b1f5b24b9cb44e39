#include <cstdio>
#include <hipgauge/hipgauge.hpp>

namespace hg = hipgauge;

int main() {
  const int n = 100000;
  float* x = nullptr;
  if (hipMalloc(reinterpret_cast<void**>(&x), 2 * sizeof(float) * n) != hipSuccess) return 1;
  float* y = x + n;

  auto module = hg::Module::fromFile("saxpy.hsaco");
  auto saxpy = module.kernel<float, const float*, float*, int>("saxpy");
  hg::KernelAttributes a = saxpy.attributes();
  hg::Occupancy o = saxpy.occupancy(256);
  hg::LaunchConfig config = saxpy.selectLaunch(hg::Work::items(n));
  saxpy.launch(config, 2.0f, x, y, n);

  if (hipDeviceSynchronize() != hipSuccess || a.numRegs == 0 || o.blocks == 0) return 1;
  std::printf("launched grid=%u,1,1 wg=%u,1,1\n", config.grid.x * config.block.x, config.block.x);
}
