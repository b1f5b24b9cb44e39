#pragma once

#include <hipgauge/detail/advice_text.hpp>
#include <hipgauge/detail/config.hpp>
#include <hipgauge/detail/occupancy_text.hpp>
#include <hipgauge/explain.hpp>

HIPGAUGE_DETAIL_BEGIN_SELDOM_RUN

namespace hipgauge {

HIPGAUGE_DETAIL_INLINE std::string explain(const Target& target, const KernelAttributes& kernel,
                                           std::int64_t block, std::size_t dynamicSharedBytes) {
  const Occupancy now = occupancy(target, kernel, block, dynamicSharedBytes);
  std::string text = now.blocks > 0 ? detail::occupancyText(now)
                                    : "does not fit: " + detail::misfitText(target, kernel, block,
                                                                            dynamicSharedBytes);
  const Advice advice = advise(target, kernel, block, dynamicSharedBytes);
  for (const std::string& part :
       {detail::adviceText(target, kernel, advice, now), detail::caveatText(now)}) {
    if (!part.empty()) text += "; " + part;
  }
  return text;
}

}  // namespace hipgauge

HIPGAUGE_DETAIL_END_SELDOM_RUN
