#include "cooperating.hpp"
#include "held_out.hpp"
#include "images.hpp"
#include "independent.hpp"
#include "rows.hpp"

// Keeps the GPU busy while the host queues the launches to be timed.
extern "C" __global__ void holdStream(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}
