#include <cstddef>

#include "exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view bytes(data, size);
  hipgauge::test::exerciseReader(bytes);
  if (bytes.substr(0, 7) == "__CLANG") hipgauge::test::exerciseCompression(bytes);
  return 0;
}
