// HIP 5.2's NVIDIA headers name three functions that CUDA 12 dropped, in templates that nothing
// here instantiates. Our own programs force-include this file so that those headers parse.
#pragma once

#include <cuda_runtime_api.h>

template <class... Args>
cudaError_t cudaBindTexture(Args...);
template <class... Args>
cudaError_t cudaBindTexture2D(Args...);
template <class... Args>
cudaError_t cudaGetTextureAlignmentOffset(Args...);
