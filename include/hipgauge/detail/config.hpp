#pragma once

// Each public header declares, and its namesake in `impl/` holds the bodies. They are inline and
// come with the header, unless <hipgauge/implementation.hpp> builds them once for the program.
#ifdef HIPGAUGE_SEPARATE_COMPILATION
#define HIPGAUGE_DETAIL_INLINE
#else
#define HIPGAUGE_DETAIL_INLINE inline
#endif

// A device pass emits no host function, so it needs only the declarations.
#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
#define HIPGAUGE_DETAIL_HOST_PASS 0
#else
#define HIPGAUGE_DETAIL_HOST_PASS 1
#endif

#if HIPGAUGE_DETAIL_HOST_PASS && !defined(HIPGAUGE_SEPARATE_COMPILATION)
#define HIPGAUGE_DETAIL_WITH_BODIES 1
#else
#define HIPGAUGE_DETAIL_WITH_BODIES 0
#endif

// Around code that builds a message, or runs once for a module. Header-only, optimising it again in
// every file is a fifth of clang's time. GCC gains almost nothing from its pragma, or from `cold`.
#if HIPGAUGE_DETAIL_WITH_BODIES && defined(__clang__) && !defined(__NVCC__)
#define HIPGAUGE_DETAIL_BEGIN_SELDOM_RUN _Pragma("clang optimize off")
#define HIPGAUGE_DETAIL_END_SELDOM_RUN _Pragma("clang optimize on")
#else
#define HIPGAUGE_DETAIL_BEGIN_SELDOM_RUN
#define HIPGAUGE_DETAIL_END_SELDOM_RUN
#endif
