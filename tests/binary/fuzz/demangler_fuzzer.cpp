#include <cstddef>

#include "exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  hipgauge::test::exerciseDemangler({data, size});
  return 0;
}
