#include <hip/hip_runtime.h>

#include <utility>

#include "kernels.hpp"

namespace {

template <std::size_t Serial>
__global__ void increment(int* __restrict__ values, unsigned n) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    values[i] += 1;
  }
}

template <std::size_t... Serials>
Increment incrementNumber(std::size_t serial, std::index_sequence<Serials...> /*all*/) {
  const Increment all[] = {&increment<Serials>...};
  if (serial >= sizeof...(Serials)) throw std::out_of_range("the tests need more functions");
  return all[serial];
}

struct Multiples {
  int* values;
  int factor;
  __device__ void operator()(int i) const { values[i] = factor * i; }
};

template <class Body>
__global__ void forEach(int n, Body body) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) body(i);
}

}  // namespace

Increment freshIncrement() {
  static std::size_t used = 0;
  return incrementNumber(used++, std::make_index_sequence<20>());
}

hipgauge::LaunchConfig launchFunctor(int* values, int n, int factor) {
  return hipgauge::launch(&forEach<Multiples>, hipgauge::Work::items(n), n, {values, factor});
}

void launchWithChevrons(Increment function, hipStream_t stream) {
  function<<<1, 64, 0, stream>>>(nullptr, 0);
}
