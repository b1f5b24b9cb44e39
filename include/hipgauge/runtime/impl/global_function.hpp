#pragma once

#include <hipgauge/runtime/detail/function_registry.hpp>
#include <hipgauge/runtime/global_function.hpp>

namespace hipgauge {

HIPGAUGE_DETAIL_INLINE UntypedKernel detail::globalFunction(const void* address, Device device) {
  const UntypedKernel& kernel = FunctionRegistry::kernelAt(address, device.ordinal());
  stateOf(kernel).forgetOptIn();  // The application may have reset the device, or the limit.
  return kernel;
}

}  // namespace hipgauge
