#include <cstdio>
#include <filter_attributes.hpp>
#include <hipgauge/explain.hpp>
#include <hipgauge/model.hpp>

namespace hg = hipgauge;

// The compiler's figures, at compile time.
static_assert(hg::occupancy(hg::devices::mi300x, kernels::gfx942::firFilter, 1024).blocks == 2,
              "firFilter must keep two blocks on each CU of an MI300X");

int main() {
  std::printf("firFilter on an MI300X: %s\n",
              hg::explain(hg::devices::mi300x, kernels::gfx942::firFilter, 1024).c_str());
}
