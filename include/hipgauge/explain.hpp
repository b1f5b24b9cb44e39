#pragma once

#include <cstddef>
#include <cstdint>
#include <hipgauge/detail/occupancy_text.hpp>
#include <hipgauge/model.hpp>
#include <string>

namespace hipgauge {

/// A kernel's occupancy, its limiters and the next step as one line of English, or why it does not
/// fit. The parameters are those of `occupancy()`. The wording is for people and may change.
///
///     std::puts(hipgauge::explain(hipgauge::devices::mi300x, {136, 0, 256, 0}, 256).c_str());
[[nodiscard]] inline std::string explain(const Target& target, const KernelAttributes& kernel,
                                         std::int64_t block, std::size_t dynamicSharedBytes = 0) {
  const Occupancy now = occupancy(target, kernel, block, dynamicSharedBytes);
  std::string text = now.blocks > 0 ? detail::occupancyText(now)
                                    : "does not fit: " + detail::misfitText(target, kernel, block,
                                                                            dynamicSharedBytes);
  const Advice advice = advise(target, kernel, block, dynamicSharedBytes);
  for (const std::string& part : {detail::nextStepText(advice, now), detail::caveatText(now)}) {
    if (!part.empty()) text += "; " + part;
  }
  return text;
}

}  // namespace hipgauge
