// One kernel for each thing that a cubin can say.

struct Wide {
  double values[5];
};
struct Huge {
  char bytes[5000];
};

extern "C" __global__ void plain(float* values, int count, char flag, Wide wide) {
  values[threadIdx.x] = static_cast<float>(count + flag + wide.values[1]);
}

extern "C" __global__ void noArguments() {}

extern "C" __global__ void __launch_bounds__(192) tiled(float* values) {
  __shared__ float tile[1000];
  tile[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = tile[999 - threadIdx.x];
}

extern "C" __global__ void onlyDynamic(float* values) {
  extern __shared__ float pool[];
  pool[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = pool[threadIdx.x ^ 1];
}

// A private array takes stack, and spills nothing.
extern "C" __global__ void indexed(int* values, int at) {
  int own[64];
  for (int i = 0; i < 64; ++i) own[i] = values[i];
  for (int i = 0; i < at; ++i) own[values[i] & 63] += i;
  values[0] = own[values[1]];
}

template <int count>
__device__ __forceinline__ void keepLive(float* values, int rounds) {
  float live[count];
#pragma unroll
  for (int i = 0; i < count; ++i) live[i] = values[threadIdx.x + i * rounds];
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < count; ++i) live[i] = live[i] * live[(i + 1) % count] + values[round];
  }
#pragma unroll
  for (int i = 0; i < count; ++i) values[threadIdx.x + i * rounds] = live[i];
}

extern "C" __global__ void __launch_bounds__(1024) spiller(float* values, int rounds) {
  keepLive<72>(values, rounds);
}

// With no launch bound, its registers cap its block.
extern "C" __global__ void greedy(float* values, int rounds) { keepLive<72>(values, rounds); }

__device__ __noinline__ void callee(float* values, int rounds) { keepLive<72>(values, rounds); }

extern "C" __global__ void __launch_bounds__(1024) caller(float* values, int rounds) {
  callee(values, rounds);
}

__device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

extern "C" __global__ void recursive(int* values) { values[0] = fibonacci(values[1]); }

// Over 4 KiB of arguments are described in another way.
extern "C" __global__ void hugeArgument(char* out, const __grid_constant__ Huge huge) {
  out[0] = huge.bytes[out[1]];
}
