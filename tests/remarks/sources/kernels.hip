// One function of each kind that changes what clang prints around its remarks.
#include "in_header.hip"

#define KERNEL __attribute__((global))
#ifndef TILE
#define TILE 2048
#endif

__attribute__((device, noinline)) float recurse(float* p, int n) {
  return n > 1 ? recurse(p, n - 1) * recurse(p + 1, n - 2) + p[n] : p[0];
}

extern "C" KERNEL void calls(float* p, int n) {
  int unused;  // NOLINT(clang-diagnostic-unused-variable): the tests need a warning
  p[0] = recurse(p, n);
}

template KERNEL void tile<1024>(float*);
template KERNEL void tile<TILE>(float*);

#define DEFINE_KERNEL(name) \
  extern "C" KERNEL void name(float* p) { p[0] = 1; }
DEFINE_KERNEL(fromMacro)

// The default launch bound leaves too few registers for these values.
extern "C" KERNEL void spills(volatile float* p) {
  float live[150];
#pragma unroll
  for (int i = 0; i < 150; ++i) live[i] = p[i];
#pragma unroll
  for (int i = 0; i < 150; ++i) p[i] = live[149 - i];
}

#ifdef BROKEN_IN_BACK_END
// Fails after the other kernels' remarks have been printed.
extern "C" KERNEL void broken() { asm volatile("no_such_instruction"); }
#endif
