#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <hipgauge/model.hpp>
#include <hipgauge/storage/detail/kernel_record.hpp>
#include <optional>
#include <string>

namespace hipgauge::cli {

using detail::KernelRecord;

/// The figures that are compared between builds, the weightiest first.
enum class Figure {
  wavesPerSimd,
  vgprSpills,
  sgprSpills,
  localSizeBytes,
  dynamicStack,
  numRegs,
  sharedSizeBytes,
  numAgprs,
  numSgprs,
  maxThreadsPerBlock,
  waveSize,
};

/// What a change to a figure means.
enum class Weight {
  costly,    ///< Worse is a regression.
  resource,  ///< More is worse, but costs nothing until a wave is lost.
  neutral,   ///< Shown by `diff`, and left out of baselines.
};

/// A figure, or `std::nullopt` if it is unknown.
using Amount = std::optional<std::int64_t>;

struct FigureInfo {
  Figure figure;
  const char* key;    ///< In JSON.
  const char* label;  ///< For people.
  Weight weight;
  Amount (*statedBy)(const KernelRecord&) = nullptr;
};

inline constexpr std::size_t figureCount = static_cast<std::size_t>(Figure::waveSize) + 1;

/// In the order of `Figure`.
extern const std::array<FigureInfo, figureCount> allFigures;

struct Figures {
  std::array<Amount, figureCount> values;

  Amount& operator[](Figure figure) { return values[static_cast<std::size_t>(figure)]; }
  const Amount& operator[](Figure figure) const { return values[static_cast<std::size_t>(figure)]; }
};

/// How much worse `now` is than `before`: negative if it is better, and 0 if either is unknown.
std::int64_t worsening(Figure figure, const Amount& before, const Amount& now);

/// Keeps the worse of each figure. One that either lacks is unknown.
void keepWorst(Figures& worst, const Figures& other);

/// "waves per SIMD 4 -> 3".
std::string changeText(const FigureInfo& info, const Amount& before, const Amount& now);

/// A kernel on its target at the block size at which it is judged.
struct JudgedLaunch {
  Target target;
  int block;
  Occupancy occupancy;
};

/// None if the target, or a figure that occupancy depends on, is unknown.
std::optional<JudgedLaunch> judgedLaunchOf(const KernelRecord& record, std::optional<int> block);

/// `block` is the size at which to count waves; without one, `referenceBlock` chooses.
Figures figuresOf(const KernelRecord& record, std::optional<int> block = std::nullopt);

}  // namespace hipgauge::cli
