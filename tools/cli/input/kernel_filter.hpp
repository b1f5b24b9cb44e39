#pragma once

#include <algorithm>
#include <hipgauge/binary/detail/target_id.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/pattern.hpp"

namespace hipgauge::detail {

/// Selects kernels by target and name. An empty part selects everything.
struct KernelFilter {
  std::string target;                ///< A GPU that the code runs on, or a glob such as `gfx9*`.
  std::vector<std::string> kernels;  ///< Patterns, as `matchesKernel` takes them. One must match.

  [[nodiscard]] bool matchesEverything() const noexcept {
    return target.empty() && kernels.empty();
  }

  /// Code of an unknown target might be for the wanted one, so it matches.
  [[nodiscard]] bool matchesTarget(std::string_view id) const {
    if (target.empty() || id.empty()) return true;
    std::string wanted = target;
    std::transform(wanted.begin(), wanted.end(), wanted.begin(), lowerCase);
    const std::optional<TargetId> gpu = parseTargetId(wanted);
    const std::optional<TargetId> code = parseTargetId(id);
    if (gpu && code) return targetFit(*code, *gpu) > 0;
    return matchesGlob(id, wanted) || matchesGlob(processorOf(id), wanted);
  }

  [[nodiscard]] bool matches(std::string_view id, std::string_view name) const {
    const auto fits = [name](const std::string& pattern) { return matchesKernel(name, pattern); };
    return matchesTarget(id) &&
           (kernels.empty() || std::any_of(kernels.begin(), kernels.end(), fits));
  }

  /// "'gemm*' on gfx942".
  [[nodiscard]] std::string text() const {
    std::string patterns;
    for (const std::string& pattern : kernels)
      patterns += (patterns.empty() ? "'" : " or '") + pattern + "'";
    return (patterns.empty() ? "'*'" : patterns) + (target.empty() ? "" : " on " + target);
  }
};

}  // namespace hipgauge::detail
