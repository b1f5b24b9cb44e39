// HIP 5.2 needs CUDA 12's headers, but the launch stubs that nvcc 13 generates give __cudaLaunch a
// second argument. Our own programs find this file first, and its macro takes either form.
#pragma GCC system_header
#include_next <crt/host_runtime.h>

#undef __cudaLaunch
#define __cudaLaunch(function, ...)                                                   \
  {                                                                                   \
    dim3 grid, block;                                                                 \
    size_t shared;                                                                    \
    cudaStream_t stream;                                                              \
    if (__cudaPopCallConfiguration(&grid, &block, &shared, &stream) == cudaSuccess) { \
      (void)cudaLaunchKernel(function, grid, block, __args_arr, shared, stream);      \
    }                                                                                 \
  }
