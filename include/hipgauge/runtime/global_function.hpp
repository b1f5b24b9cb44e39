#pragma once

#include <hipgauge/error.hpp>
#include <hipgauge/runtime/detail/host_binary.hpp>
#include <hipgauge/runtime/detail/native_function.hpp>
#include <hipgauge/runtime/device.hpp>
#include <hipgauge/runtime/kernel.hpp>
#include <hipgauge/runtime/untyped_kernel.hpp>
#include <string>

namespace hipgauge {
namespace detail {

inline UntypedKernel globalFunction(const void* address, Device device) {
  if (address == nullptr)
    throw Error(ErrorCode::invalidArgument, "the __global__ function is null");
  const DeviceScope scope(device.ordinal());
  const NativeFunction function{nullptr, address};
  const KernelAttributes stated = function.attributes();  // First: it fails on a plain function.
  const std::string name = function.name();
  const auto binary = HostBinary::holding(address, device.targetId());
  return UntypedKernel({function, device, name, stated, binary->entryFor(name, stated), binary});
}

}  // namespace detail

/// A `__global__` function as a `Kernel` on `device`. Its descriptor is read from the executable or
/// library that holds it; if that cannot be done, occupancy is marked an upper bound. The first
/// call for a binary reads it, and later ones take microseconds, so keep the result in a hot loop.
///
///     auto gemm = hipgauge::kernel(&gemmKernel<float>);
///     gemm.launch(gemm.selectLaunch(hipgauge::Work::items(m, n)), a, b, c, m, n, k);
template <class... Args>
[[nodiscard]] Kernel<Args...> kernel(void (*function)(Args...), Device device = Device::current()) {
  return Kernel<Args...>(detail::globalFunction(reinterpret_cast<const void*>(function), device));
}

}  // namespace hipgauge
