#include <cstdio>
#include <hipgauge/binary.hpp>
#include <hipgauge/model.hpp>

namespace hg = hipgauge;

constexpr hg::KernelAttributes gemm{136, 0, 256, 0};
static_assert(hg::occupancy(hg::devices::mi300x, gemm, 256).wavesPerSimd == 3);

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  for (const auto& kernel : hg::KernelTable::fromFile(argv[1])) {
    std::puts(hg::demangle(kernel.name).c_str());
  }
}
