#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/model.hpp>
#include <hipgauge/storage/detail/kernel_record.hpp>
#include <optional>
#include <string>

namespace hipgauge::detail {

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

struct FigureInfo {
  Figure figure;
  const char* key;    ///< In JSON.
  const char* label;  ///< For people.
  Weight weight;
};

inline constexpr std::array<FigureInfo, 11> allFigures{{
    {Figure::wavesPerSimd, "wavesPerSimd", "waves per SIMD", Weight::costly},
    {Figure::vgprSpills, "vgprSpills", "VGPR spills", Weight::costly},
    {Figure::sgprSpills, "sgprSpills", "SGPR spills", Weight::costly},
    {Figure::localSizeBytes, "localSizeBytes", "scratch bytes", Weight::costly},
    {Figure::dynamicStack, "dynamicStack", "dynamic stack", Weight::costly},
    {Figure::numRegs, "numRegs", "registers", Weight::resource},
    {Figure::sharedSizeBytes, "sharedSizeBytes", "LDS bytes", Weight::resource},
    {Figure::numAgprs, "numAgprs", "AGPRs", Weight::neutral},
    {Figure::numSgprs, "numSgprs", "SGPRs", Weight::neutral},
    {Figure::maxThreadsPerBlock, "maxThreadsPerBlock", "launch bound", Weight::neutral},
    {Figure::waveSize, "waveSize", "wave size", Weight::neutral},
}};

/// A figure, or `std::nullopt` if it is unknown.
using Amount = std::optional<std::int64_t>;

struct Figures {
  std::array<Amount, allFigures.size()> values;

  Amount& operator[](Figure figure) { return values[static_cast<std::size_t>(figure)]; }
  const Amount& operator[](Figure figure) const { return values[static_cast<std::size_t>(figure)]; }
};

/// How much worse `now` is than `before`: negative if it is better, and 0 if either is unknown.
inline std::int64_t worsening(Figure figure, const Amount& before, const Amount& now) {
  if (!before || !now) return 0;
  return figure == Figure::wavesPerSimd ? *before - *now : *now - *before;
}

/// Keeps the worse of each figure. One that either lacks is unknown.
inline void keepWorst(Figures& worst, const Figures& other) {
  for (const FigureInfo& info : allFigures) {
    Amount& kept = worst[info.figure];
    if (!other[info.figure] || worsening(info.figure, kept, other[info.figure]) > 0)
      kept = other[info.figure];
  }
}

/// "waves per SIMD 4 -> 3".
inline std::string changeText(const FigureInfo& info, const Amount& before, const Amount& now) {
  const auto text = [&info](const Amount& amount) -> std::string {
    if (!amount) return "unknown";
    if (info.figure != Figure::dynamicStack) return grouped(*amount);
    return *amount != 0 ? "yes" : "no";
  };
  return std::string(info.label) + " " + text(before) + " -> " + text(now);
}

/// A kernel on its target at the block size at which it is judged.
struct JudgedLaunch {
  Target target;
  int block;
  Occupancy occupancy;
};

/// None if the target, or a figure that occupancy depends on, is unknown.
inline std::optional<JudgedLaunch> judgedLaunchOf(const KernelRecord& record,
                                                  std::optional<int> block) {
  const std::optional<Target> target = findTarget(record.usage.target);
  const StatedFields& stated = record.stated;
  if (!target || !stated.numRegs || !stated.sharedSizeBytes ||
      !(block || stated.maxThreadsPerBlock)) {
    return std::nullopt;
  }
  const KernelAttributes& kernel = record.usage.attributes;
  const int threads = block ? *block : referenceBlock(*target, kernel);
  return JudgedLaunch{*target, threads, occupancy(*target, kernel, threads)};
}

/// `block` is the size at which to count waves; without one, `referenceBlock` chooses.
inline Figures figuresOf(const KernelRecord& record, std::optional<int> block = std::nullopt) {
  const KernelAttributes& kernel = record.usage.attributes;
  const auto ifStated = [](bool stated, auto value) {
    return stated ? Amount(static_cast<std::int64_t>(value)) : std::nullopt;
  };
  const std::optional<JudgedLaunch> launch = judgedLaunchOf(record, block);
  Figures figures;
  figures[Figure::wavesPerSimd] = record.wavesPerSimd;
  if (launch && launch->occupancy.caveat != Caveat::specialMode) {
    figures[Figure::wavesPerSimd] = launch->occupancy.wavesPerSimd;
  }
  figures[Figure::vgprSpills] = kernel.vgprSpills;
  figures[Figure::sgprSpills] = kernel.sgprSpills;
  figures[Figure::localSizeBytes] = ifStated(record.stated.localSizeBytes, kernel.localSizeBytes);
  figures[Figure::dynamicStack] = kernel.dynamicStack;
  figures[Figure::numRegs] = ifStated(record.stated.numRegs, kernel.numRegs);
  figures[Figure::sharedSizeBytes] =
      ifStated(record.stated.sharedSizeBytes, kernel.sharedSizeBytes);
  figures[Figure::numAgprs] = kernel.numAgprs;
  figures[Figure::numSgprs] = kernel.numSgprs;
  figures[Figure::maxThreadsPerBlock] =
      ifStated(record.stated.maxThreadsPerBlock, kernel.maxThreadsPerBlock);
  figures[Figure::waveSize] = kernel.waveSize;
  return figures;
}

}  // namespace hipgauge::detail
