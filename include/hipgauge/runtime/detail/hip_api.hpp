#pragma once

// hipcc and CMake define the platform. With a plain compiler, it is AMD unless the user says.
#if defined(__HIP_PLATFORM_NVIDIA__) || defined(__HIP_PLATFORM_NVCC__) || defined(__NVCC__)
#define HIPGAUGE_DETAIL_NVIDIA 1
#ifndef __HIP_PLATFORM_NVIDIA__
#define __HIP_PLATFORM_NVIDIA__  // NOLINT(bugprone-reserved-identifier)
#endif
#else
#define HIPGAUGE_DETAIL_NVIDIA 0
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__  // NOLINT(bugprone-reserved-identifier)
#endif
#endif

#include <hip/hip_runtime_api.h>
