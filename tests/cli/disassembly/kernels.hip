// Kernels for `hipgauge why`. The tests find a line by the name in its comment.
#define KERNEL extern "C" __attribute__((global))
#define DEVICE __attribute__((device))
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("nounroll")

using Pointer = volatile float*;

// Volatile accesses keep their order, so all of `held` is live between the two loops.
template <int Count>
DEVICE __attribute__((always_inline)) void reverse(Pointer p) {
  float held[Count];
  UNROLLED for (int i = 0; i < Count; ++i) held[i] = p[i];              // [load]
  UNROLLED for (int i = 0; i < Count; ++i) p[i] = held[Count - 1 - i];  // [store]
}

KERNEL __attribute__((amdgpu_flat_work_group_size(1, 256))) void holds(Pointer p) {
  reverse<100>(p);  // [holds]
}

// Spills in the inner loop, and outside any.
KERNEL __attribute__((amdgpu_num_vgpr(32))) void nested(Pointer p, int n) {
  reverse<250>(p);  // [outside]
  ROLLED for (int i = 0; i < n; ++i) {
    ROLLED for (int k = 0; k < n; ++k) reverse<70>(p + k);  // [inner]
    p[i] = 0;
  }
}

// An index that is known only at run time keeps the array in scratch.
KERNEL void array(Pointer p, int n) {
  float table[300];
  table[7] = p[0];
  ROLLED for (int i = 0; i < n; ++i) table[i] = p[i];  // [fill]
  p[0] = table[n / 2] + table[7];
}

KERNEL __attribute__((amdgpu_num_vgpr(32))) void mixed(Pointer p, int n) {
  float table[300];
  table[7] = p[0];
  ROLLED for (int i = 0; i < n; ++i) table[i] = p[i];
  reverse<70>(p);
  p[0] = table[n / 2] + table[7];
}

// It saves the registers that its caller may be using.
static DEVICE __attribute__((noinline)) void callee(Pointer p) {
  reverse<200>(p);  // [callee]
}

KERNEL void caller(Pointer p, int n) {
  ROLLED for (int i = 0; i < n; ++i) callee(p + i);  // [call]
}

KERNEL void indirect(void (*function)()) { function(); }

KERNEL void scalars() {
  int held[120];
  UNROLLED for (int& value : held) asm volatile("s_mov_b32 %0, 1" : "=s"(value));
  UNROLLED for (const int value : held) asm volatile("s_cmp_eq_u32 %0, 0" : : "s"(value) : "scc");
}
