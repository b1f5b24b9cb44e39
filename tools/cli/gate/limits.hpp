#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <hipgauge/detail/wording.hpp>
#include <optional>
#include <string>
#include <vector>

#include "gate/figures.hpp"
#include "gate/fixes.hpp"

namespace hipgauge::detail {

/// What a kernel may use. A limit that is not set is not checked.
struct Limits {
  Amount maxRegs;
  Amount maxSpills;  ///< VGPR and SGPR spills together.
  Amount maxVgprSpills;
  Amount maxScratch;
  Amount maxShared;
  Amount minWaves;
  Amount block;  ///< No limit, but the block size at which waves are counted.

  [[nodiscard]] bool any() const noexcept {
    return maxRegs || maxSpills || maxVgprSpills || maxScratch || maxShared || minWaves;
  }
  [[nodiscard]] std::optional<int> blockSize() const noexcept {
    return block ? std::optional<int>(static_cast<int>(lesser<std::int64_t>(*block, INT32_MAX)))
                 : std::nullopt;
  }
};

struct LimitKey {
  const char* key;
  Amount Limits::* member;
};

inline constexpr std::array<LimitKey, 7> limitKeys{{{"maxRegs", &Limits::maxRegs},
                                                    {"maxSpills", &Limits::maxSpills},
                                                    {"maxVgprSpills", &Limits::maxVgprSpills},
                                                    {"maxScratch", &Limits::maxScratch},
                                                    {"maxShared", &Limits::maxShared},
                                                    {"minWaves", &Limits::minWaves},
                                                    {"block", &Limits::block}}};

enum class FindingKind {
  overLimit,  ///< Past a limit.
  unknown,    ///< A figure that is limited, or in the baseline, cannot be known.
  worse,      ///< Worse than the baseline.
  unchecked,  ///< There was nothing to check.
  // The rest are notes.
  grew,      ///< More registers or LDS than the baseline has.
  improved,  ///< Better than the baseline.
  added,     ///< Not in the baseline.
  stale,     ///< An entry of the baseline that matches no kernel.
};

inline const char* toString(FindingKind kind) {
  constexpr std::array<const char*, 8> names{"overLimit", "unknown",  "worse", "unchecked",
                                             "grew",      "improved", "added", "stale"};
  return names.at(static_cast<std::size_t>(kind));
}

/// One thing that a check has to say.
struct Finding {
  FindingKind kind;
  std::string message;
  std::string fix = {};
  std::string figure = {};  ///< Its JSON key, or `spills`.
  Amount value = {};
  Amount expected = {};  ///< The limit, or the baseline's figure.

  [[nodiscard]] bool isFailure() const noexcept { return kind < FindingKind::grew; }
};

inline Finding unknownFigure(const FigureInfo& info, const KernelRecord& record,
                             const Amount& expected) {
  return {FindingKind::unknown,
          std::string("cannot know its ") + info.label,
          unknownFigureFix(info.figure, record),
          info.key,
          std::nullopt,
          expected};
}

/// The ways in which a kernel fails `limits`.
inline std::vector<Finding> checkLimits(const KernelRecord& record, const Figures& figures,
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

}  // namespace hipgauge::detail
