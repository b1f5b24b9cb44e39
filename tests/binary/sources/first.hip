#include "prelude.hpp"

template KERNEL void fill<float>(float*, int);
template KERNEL void fill<_Float16>(_Float16*, int);

struct Triple {
  double x, y, z;
};

extern "C" KERNEL __attribute__((amdgpu_flat_work_group_size(1, 128))) void tiled(float* out,
                                                                                  Triple by,
                                                                                  short shift) {
  __attribute__((shared)) volatile float tile[300];
  tile[shift] = static_cast<float>(by.y);
  *out = tile[__builtin_amdgcn_workitem_id_x()];
}

// Too few registers for the values that are live at once.
extern "C" KERNEL __attribute__((amdgpu_num_vgpr(12))) void spilling(volatile float* data) {
  float held[40];
#pragma unroll
  for (int i = 0; i < 40; ++i) held[i] = data[i];
#pragma unroll
  for (int i = 0; i < 40; ++i) data[i] = held[39 - i];
}

static DEVICE __attribute__((noinline)) int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
// The block size comes from a hidden argument.
extern "C" KERNEL void recursive(int* n) { *n = fibonacci(__builtin_amdgcn_workgroup_size_x()); }

// second.hip has another kernel of this name.
static KERNEL __attribute__((used)) void local(int* out) { *out = 1; }
