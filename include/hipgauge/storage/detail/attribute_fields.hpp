#pragma once

#include <hipgauge/model/attributes.hpp>

namespace hipgauge::detail {

/// Calls `visit(name, field)` for each field of a `KernelAttributes`, in declaration order.
template <class Attributes = const KernelAttributes, class Visit>
constexpr void forEachAttribute(Attributes& attributes, const Visit& visit) {
  // A structured binding stops compiling when a field is added, so none can be forgotten here.
  auto& [numRegs, localSizeBytes, maxThreadsPerBlock, sharedSizeBytes, numSgprs, numAgprs,
         vgprSpills, sgprSpills, allocatedVgprs, waveSize, allocatedSgprs, wgpMode, dynamicStack,
         requiredBlock, specialMode] = attributes;
  visit("numRegs", numRegs);
  visit("localSizeBytes", localSizeBytes);
  visit("maxThreadsPerBlock", maxThreadsPerBlock);
  visit("sharedSizeBytes", sharedSizeBytes);
  visit("numSgprs", numSgprs);
  visit("numAgprs", numAgprs);
  visit("vgprSpills", vgprSpills);
  visit("sgprSpills", sgprSpills);
  visit("allocatedVgprs", allocatedVgprs);
  visit("waveSize", waveSize);
  visit("allocatedSgprs", allocatedSgprs);
  visit("wgpMode", wgpMode);
  visit("dynamicStack", dynamicStack);
  visit("requiredBlock", requiredBlock);
  visit("specialMode", specialMode);
}

}  // namespace hipgauge::detail
