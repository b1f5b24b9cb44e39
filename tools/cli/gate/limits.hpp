#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gate/figures.hpp"

namespace hipgauge::cli {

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
    return block ? std::optional<int>(
                       static_cast<int>(detail::lesser<std::int64_t>(*block, INT32_MAX)))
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

const char* toString(FindingKind kind);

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

Finding unknownFigure(const FigureInfo& info, const KernelRecord& record, const Amount& expected);

/// The ways in which a kernel fails `limits`.
std::vector<Finding> checkLimits(const KernelRecord& record, const Figures& figures,
                                 const Limits& limits);

}  // namespace hipgauge::cli
