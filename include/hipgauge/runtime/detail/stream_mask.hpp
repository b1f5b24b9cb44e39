#pragma once

#include <cstdint>
#include <hipgauge/runtime/detail/cu_mask.hpp>
#include <hipgauge/runtime/detail/device_facts.hpp>
#include <hipgauge/runtime/detail/hip.hpp>

namespace hipgauge::detail {

#if !HIPGAUGE_DETAIL_NVIDIA
/// What the CU mask of a stream of the current device leaves, as `Work::multiprocessors()` counts:
/// in WGPs on RDNA. 0 if the stream has no mask.
inline int multiprocessorsOf(hipStream_t stream, const DeviceFacts& gpu) {
  const PendingError pending;
  CuMask mask;
  const bool followsDevice = reinterpret_cast<std::uintptr_t>(stream) <= 2;
  checkHip(hipExtStreamGetCUMask(followsDevice ? nullptr : stream, CuMask::wordCount, mask.words),
           "hipExtStreamGetCUMask");
  const int bits = mask.count();
  if (bits == 0 || bits >= gpu.multiprocessors) return 0;
  // A bit is a CU before HIP 5.7, and where HIP counts CUs.
  if (countsWgps(gpu.spec.target) && !amdRuntimeBefore(5, 7)) mask = mask.doubled();
  if (gpu.hsaMask.count() != 0) mask &= gpu.hsaMask;
  const int computeUnits = mask.usableOn(gpu.unmasked);
  return gpu.spec.target.row().hardware.family == Family::rdna ? greater(computeUnits / 2, 1)
                                                               : computeUnits;
}
#endif

}  // namespace hipgauge::detail
