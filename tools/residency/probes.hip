// Kernels that count how many of their blocks are resident at once.
//
// Each block adds itself to a counter, stays for a fixed number of short sleeps, and takes itself
// off again. The counter's peak is the answer. No block ever waits for another, so no grid can
// hang.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

__device__ inline void stayResident(int* resident, int* peak) {
  constexpr int sleeps = 400;  // About 2 ms: far longer than filling a GPU takes.
  if (threadIdx.x == 0) {
    atomicMax(peak, atomicAdd(resident, 1) + 1);
#pragma unroll 1
    for (int i = 0; i < sleeps; ++i) {
#ifdef __HIP__
      __builtin_amdgcn_s_sleep(127);
#else
      __nanosleep(4000);
#endif
    }
    atomicSub(resident, 1);
  }
  __syncthreads();  // The other waves keep their slots and registers until here.
}

#ifdef __HIP__

// Naming a register makes the compiler allocate all up to it.
#define PROBE(name, lastRegister, bound)                                               \
  extern "C" __global__ void __launch_bounds__(bound) name(int* resident, int* peak) { \
    asm volatile("" ::: lastRegister);                                                 \
    stayResident(resident, peak);                                                      \
  }

// One register past a step of 4, 8, 16 or 24, so that a wrong granule changes the answer.
PROBE(few, "v7", 1024)
PROBE(vgprs41, "v40", 1024)
PROBE(vgprs65, "v64", 512)
PROBE(vgprs81, "v80", 512)
PROBE(vgprs97, "v96", 512)
PROBE(vgprs121, "v120", 512)
PROBE(vgprs169, "v168", 256)
PROBE(vgprs241, "v240", 256)
PROBE(sgprs68, "s67", 1024)
PROBE(sgprs84, "s83", 1024)
PROBE(sgprs98, "s97", 1024)

#else

// PTX cannot name a register, so values are kept live across the wait instead.
template <int count>
__global__ void holding(int* resident, int* peak) {
  int values[count];
#pragma unroll(count)
  for (int i = 0; i < count; ++i) values[i] = *static_cast<volatile int*>(peak + 1);
  stayResident(resident, peak);
#pragma unroll(count)
  for (int i = 0; i < count; ++i) {
    if (values[i] != 0) *static_cast<volatile int*>(peak + 1) = values[i];
  }
}

template __global__ void holding<1>(int*, int*);
template __global__ void holding<30>(int*, int*);
template __global__ void holding<44>(int*, int*);
template __global__ void holding<62>(int*, int*);
template __global__ void holding<84>(int*, int*);
template __global__ void holding<124>(int*, int*);
template __global__ void holding<104>(int*, int*);
template __global__ void holding<230>(int*, int*);

#endif
