#pragma once

#include <hipgauge/model/attributes.hpp>
#include <hipgauge/model/occupancy.hpp>
#include <hipgauge/model/target.hpp>
#include <hipgauge/remarks/resource_remark.hpp>
#include <optional>

namespace hipgauge {
namespace detail {

/// `numRegs` as HIP would report it, unless the remark lacks a count or is for another target.
inline std::optional<int> numRegsOf(const ResourceRemark& remark, const Target& target) noexcept {
  const bool hasAgprs = target.row().hardware.agprs != AgprFile::none;
  if (!remark.numVgprs || remark.numAgprs.has_value() != hasAgprs) return std::nullopt;
  return combinedRegisters(target, *remark.numVgprs, remark.numAgprs.value_or(0));
}

/// The figures that need neither a target nor a launch bound.
inline KernelAttributes plainFiguresOf(const ResourceRemark& remark) noexcept {
  KernelAttributes attributes;
  attributes.localSizeBytes = remark.localSizeBytes.value_or(0);
  attributes.sharedSizeBytes = remark.sharedSizeBytes.value_or(0);
  attributes.numSgprs = remark.numSgprs;
  attributes.numAgprs = remark.numAgprs;
  attributes.vgprSpills = remark.vgprSpills;
  attributes.sgprSpills = remark.sgprSpills;
  attributes.dynamicStack = remark.dynamicStack;
  return attributes;
}

}  // namespace detail

/// A kernel's attributes from its remark. Gives `std::nullopt` for a device function, for a remark
/// that lacks one of the plain figures, and for one that cannot be this target's.
///
/// \param target              What the code was compiled for. It decides how AGPRs count.
/// \param maxThreadsPerBlock  The kernel's `__launch_bounds__`; HIP's default is 1,024.
///
///     auto gemm = hipgauge::toAttributes(hipgauge::parseRemarks(log).remarks.at(0), target, 256);
[[nodiscard]] inline std::optional<KernelAttributes> toAttributes(
    const ResourceRemark& remark, const Target& target, int maxThreadsPerBlock = 1024) noexcept {
  const std::optional<int> numRegs = detail::numRegsOf(remark, target);
  if (!numRegs || !remark.localSizeBytes || !remark.sharedSizeBytes) return std::nullopt;
  KernelAttributes attributes = detail::plainFiguresOf(remark);
  attributes.numRegs = *numRegs;
  attributes.maxThreadsPerBlock = maxThreadsPerBlock;
  return attributes;
}

}  // namespace hipgauge
