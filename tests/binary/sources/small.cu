// Small enough to seed the fuzzer, with a call, a spill, shared memory and a launch bound.

__device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

extern "C" __global__ void __launch_bounds__(1024, 2) crowded(volatile int* values, char index) {
  __shared__ int tile[64];
  int live[30];
#pragma unroll
  for (int i = 0; i < 30; ++i) live[i] = values[i];
  tile[threadIdx.x] = fibonacci(index);
#pragma unroll
  for (int i = 0; i < 30; ++i) values[i] = live[i] + tile[index];
}
