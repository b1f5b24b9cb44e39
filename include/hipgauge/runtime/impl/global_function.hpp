#pragma once

#include <hipgauge/error.hpp>
#include <hipgauge/runtime/detail/host_binary.hpp>
#include <hipgauge/runtime/detail/kernel_state.hpp>
#include <hipgauge/runtime/detail/native_function.hpp>
#include <hipgauge/runtime/global_function.hpp>
#include <string>

namespace hipgauge {

HIPGAUGE_DETAIL_INLINE UntypedKernel detail::globalFunction(const void* address, Device device) {
  if (address == nullptr)
    throw Error(ErrorCode::invalidArgument, "the __global__ function is null");
  const DeviceScope scope(device.ordinal());
  const NativeFunction function{nullptr, address};
  const KernelAttributes stated = function.attributes();  // First: it fails on a plain function.
  const std::string name = function.name();
  const auto binary = HostBinary::holding(address, device.targetId());
  return UntypedKernel({function, device, name, stated, binary->entryFor(name, stated), binary});
}

}  // namespace hipgauge
