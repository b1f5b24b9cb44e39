#include "gate/limits.hpp"

#include <cstddef>
#include <hipgauge/detail/wording.hpp>

#include "gate/fixes.hpp"

namespace hipgauge::cli {

using detail::counted;
using detail::grouped;

const char* toString(FindingKind kind) {
  constexpr std::array<const char*, 8> names{"overLimit", "unknown",  "worse", "unchecked",
                                             "grew",      "improved", "added", "stale"};
  return names.at(static_cast<std::size_t>(kind));
}

Finding unknownFigure(const FigureInfo& info, const KernelRecord& record, const Amount& expected) {
  return {FindingKind::unknown,
          std::string("cannot know its ") + info.label,
          unknownFigureFix(info.figure, record),
          info.key,
          std::nullopt,
          expected};
}

std::vector<Finding> checkLimits(const KernelRecord& record, const Figures& figures,
                                 const Limits& limits) {
  std::vector<Finding> findings;
  // `value` may be only a lower bound, which can break a limit but cannot meet it.
  const auto check = [&](const FigureInfo& info, const Amount& limit, const Amount& value,
                         bool exact, const std::string& detail) {
    if (!limit) return;
    if (const std::int64_t excess = worsening(info.figure, limit, value); excess > 0) {
      const char* side =
          info.figure == Figure::wavesPerSimd ? ", under the minimum of " : ", over the limit of ";
      findings.push_back({FindingKind::overLimit,
                          std::string(info.label) + " " + grouped(value.value_or(0)) + detail +
                              side + grouped(*limit),
                          fixFor(info.figure, record, limits.blockSize(), *limit, excess), info.key,
                          value, limit});
    } else if (!value || !exact) {
      findings.push_back(unknownFigure(info, record, limit));
    }
  };
  const auto checkFigure = [&](Figure figure, const Amount& limit, bool exact = true) {
    check(allFigures.at(static_cast<std::size_t>(figure)), limit, figures[figure], exact, "");
  };

  checkFigure(Figure::wavesPerSimd, limits.minWaves);
  const Amount vgprs = figures[Figure::vgprSpills];
  const Amount sgprs = figures[Figure::sgprSpills];
  const std::int64_t spills = vgprs.value_or(0) + sgprs.value_or(0);
  check({Figure::vgprSpills, "spills", "spills", Weight::costly}, limits.maxSpills, spills,
        vgprs && sgprs,
        spills > 0 && vgprs && sgprs
            ? " (" + counted(*vgprs, "VGPR") + ", " + counted(*sgprs, "SGPR") + ")"
            : "");
  checkFigure(Figure::vgprSpills, limits.maxVgprSpills);
  checkFigure(Figure::localSizeBytes, limits.maxScratch, figures[Figure::dynamicStack] != 1);
  checkFigure(Figure::numRegs, limits.maxRegs);
  checkFigure(Figure::sharedSizeBytes, limits.maxShared);
  return findings;
}

}  // namespace hipgauge::cli
