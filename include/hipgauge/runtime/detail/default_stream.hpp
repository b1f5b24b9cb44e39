#pragma once

#include <cstdint>
#include <hipgauge/runtime/detail/hip_api.hpp>

// A template argument, so that files built with and without a per-thread default stream can mix.
#if defined(HIP_API_PER_THREAD_DEFAULT_STREAM) || defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
#define HIPGAUGE_DETAIL_PER_THREAD true
#else
#define HIPGAUGE_DETAIL_PER_THREAD false
#endif

namespace hipgauge::detail {

/// The stream that `<<<>>>` would take `stream` for in this file. On AMD `hipStreamLegacy` is one
/// more name for the default stream. Before HIP 5.6 few calls accept `hipStreamPerThread`.
template <bool PerThread = HIPGAUGE_DETAIL_PER_THREAD>
hipStream_t streamMeant(hipStream_t stream) noexcept {
#if HIPGAUGE_DETAIL_NVIDIA
  return PerThread && stream == nullptr ? hipStreamPerThread : stream;
#else
  if (reinterpret_cast<std::uintptr_t>(stream) > 1) return stream;
  return PerThread && HIP_VERSION >= 50600000 ? hipStreamPerThread : nullptr;
#endif
}

}  // namespace hipgauge::detail
