// An ordinary hipcc application. Where it had a block of 16 x 16 written in, it asks hipgauge:
//
//   hipcc -std=c++17 -I hipgauge/include main.hip
#include <hip/hip_runtime.h>

#include <cstdio>
#include <hipgauge/hipgauge.hpp>
#include <vector>

#include "../device_array.hpp"

namespace hg = hipgauge;

/// Each pixel less the one above it.
template <class T>
__global__ void edges(const T* image, T* out, unsigned width, unsigned height) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  out[y * width + x] = image[y * width + x] - (y > 0 ? image[(y - 1) * width + x] : 0);
}

int main() try {
  constexpr unsigned width = 1921;
  constexpr unsigned height = 1083;
  std::vector<int> pixels(std::size_t{width} * height);
  for (unsigned i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<int>(i * 2654435761U >> 24);
  const DeviceArray<int> image(pixels);
  const DeviceArray<int> out(std::vector<int>(pixels.size(), 1000));

  // Was: edges<<<dim3((width + 15) / 16, (height + 15) / 16), dim3(16, 16)>>>(...);
  const hg::Work work = hg::Work::items(width, height);
  hg::launch(&edges<int>, work, image.data(), out.data(), width, height);
  const auto kernel = hg::kernel(&edges<int>);
  std::printf("%s\n%s\n", hg::demangle(kernel.name()).c_str(), kernel.explainLaunch(work).c_str());

  // A kernel that runs for every frame can learn its launch from those calls.
  for (int frame = 0; frame < 300; ++frame) {
    hg::launch(&edges<int>, work.adaptive(), image.data(), out.data(), width, height);
    mustSucceed(hipDeviceSynchronize());
  }
  std::puts(kernel.adaptiveReport(work).explanation.c_str());

  const std::vector<int> result = out.toHost();
  std::size_t correct = 0;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    correct += result[i] == pixels[i] - (i >= width ? pixels[i - width] : 0) ? 1U : 0U;
  }
  std::printf("%zu of %zu pixels are correct\n", correct, pixels.size());
  return correct == pixels.size() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "hipcc_app: %s\n", error.what());
  return 2;
}
