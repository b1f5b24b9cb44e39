#include "input/kernel_filter.hpp"

#include <algorithm>
#include <hipgauge/binary/detail/cuda/sm_target.hpp>
#include <hipgauge/binary/detail/target_id.hpp>
#include <hipgauge/model/detail/names.hpp>
#include <hipgauge/model/devices.hpp>
#include <optional>

#include "input/pattern.hpp"

namespace hipgauge::cli {
namespace {

std::string inLowerCase(std::string text) {
  std::transform(text.begin(), text.end(), text.begin(), detail::lowerCase);
  return text;
}

}  // namespace

bool KernelFilter::matchesTarget(std::string_view id) const {
  if (target.empty() || id.empty()) return true;
  const std::string wanted = inLowerCase(target);
  const std::optional<detail::TargetId> gpu = detail::parseTargetId(wanted);
  const std::optional<detail::TargetId> code = detail::parseTargetId(id);
  if (gpu && code) return detail::targetFit(*code, *gpu) > 0;
  if (const detail::SmTarget sm = detail::parseSmTarget(wanted)) {
    return detail::parseSmTarget(id).runsOn(sm);
  }
  return matchesGlob(id, wanted) || matchesGlob(detail::processorOf(id), wanted);
}

bool KernelFilter::matches(std::string_view id, std::string_view name) const {
  KernelName spellings(name);
  const auto fits = [&spellings](const std::string& pattern) { return spellings.matches(pattern); };
  return matchesTarget(id) &&
         (kernels.empty() || std::any_of(kernels.begin(), kernels.end(), fits));
}

std::string KernelFilter::singleTarget() const {
  const std::string wanted = inLowerCase(target);
  return detail::parseTargetId(wanted) || detail::parseSmTarget(wanted) ? wanted : "";
}

void KernelFilter::resolveDevice() {
  if (isGlob(target) || !singleTarget().empty()) return;
  if (const std::optional<DeviceSpec> device = findDevice(target)) target = device->target.name();
}

std::string KernelFilter::text() const {
  std::string patterns;
  for (const std::string& pattern : kernels) {
    patterns += (patterns.empty() ? "'" : " or '") + pattern + "'";
  }
  return (patterns.empty() ? "'*'" : patterns) + (target.empty() ? "" : " on " + target);
}

}  // namespace hipgauge::cli
