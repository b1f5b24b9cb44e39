#include "prelude.hpp"

template KERNEL void fill<float>(float*, int);

static KERNEL __attribute__((used)) void local(int* out) {
  __attribute__((shared)) volatile int tile[16];
  *out = tile[*out];
}
