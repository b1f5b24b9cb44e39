// HIP 5.2's NVIDIA headers name parts of the texture API that CUDA 12 dropped, in code that nothing
// here calls. Our own programs force-include this file so that those headers parse.
#pragma once

#include <cuda_runtime_api.h>

template <class... Args>
cudaError_t cudaBindTexture(Args...);
template <class... Args>
cudaError_t cudaBindTexture2D(Args...);
template <class... Args>
cudaError_t cudaGetTextureAlignmentOffset(Args...);

#ifdef __NVCC__
template <class Texel, int dimensions, cudaTextureReadMode mode>
struct texture;
template <class... Args>
cudaError_t cudaBindTextureToArray(Args...);
template <class... Args>
cudaError_t cudaUnbindTexture(Args...);
#endif
