#include "gate/figures.hpp"

#include <hipgauge/detail/wording.hpp>
#include <hipgauge/model/detail/attribute_fields.hpp>

namespace hipgauge::cli {
namespace {

template <auto member>
Amount statedAttribute(const KernelRecord& record) {
  const KernelAttributes& attributes = record.usage.attributes;
  detail::StatedFields stated = record.stated;
  const bool* known = stated.flagFor(attributes, &(attributes.*member));
  return known == nullptr || *known ? Amount(attributes.*member) : std::nullopt;
}

/// A figure that is an attribute, under the key that the table of attributes gives it.
template <auto member>
constexpr FigureInfo attribute(Figure figure, const char* label, Weight weight) {
  const KernelAttributes attributes{};
  const void* wanted = &(attributes.*member);
  const char* key = nullptr;
  detail::forEachAttribute(attributes, [&](const char* name, const auto& field) {
    if (&field == wanted) key = name;
  });
  return {figure, key, label, weight, statedAttribute<member>};
}

Amount statedWaves(const KernelRecord& record) { return record.wavesPerSimd; }

}  // namespace

constexpr std::array<FigureInfo, figureCount> allFigures{{
    {Figure::wavesPerSimd, "wavesPerSimd", "waves per SIMD", Weight::costly, statedWaves},
    attribute<&KernelAttributes::vgprSpills>(Figure::vgprSpills, "VGPR spills", Weight::costly),
    attribute<&KernelAttributes::sgprSpills>(Figure::sgprSpills, "SGPR spills", Weight::costly),
    attribute<&KernelAttributes::localSizeBytes>(Figure::localSizeBytes, "scratch bytes",
                                                 Weight::costly),
    attribute<&KernelAttributes::dynamicStack>(Figure::dynamicStack, "dynamic stack",
                                               Weight::costly),
    attribute<&KernelAttributes::numRegs>(Figure::numRegs, "registers", Weight::resource),
    attribute<&KernelAttributes::sharedSizeBytes>(Figure::sharedSizeBytes, "LDS bytes",
                                                  Weight::resource),
    attribute<&KernelAttributes::numAgprs>(Figure::numAgprs, "AGPRs", Weight::neutral),
    attribute<&KernelAttributes::numSgprs>(Figure::numSgprs, "SGPRs", Weight::neutral),
    attribute<&KernelAttributes::maxThreadsPerBlock>(Figure::maxThreadsPerBlock, "launch bound",
                                                     Weight::neutral),
    attribute<&KernelAttributes::waveSize>(Figure::waveSize, "wave size", Weight::neutral),
}};

using detail::grouped;
using detail::referenceBlock;

std::int64_t worsening(Figure figure, const Amount& before, const Amount& now) {
  if (!before || !now) return 0;
  return figure == Figure::wavesPerSimd ? *before - *now : *now - *before;
}

void keepWorst(Figures& worst, const Figures& other) {
  for (const FigureInfo& info : allFigures) {
    Amount& kept = worst[info.figure];
    if (!other[info.figure] || worsening(info.figure, kept, other[info.figure]) > 0)
      kept = other[info.figure];
  }
}

std::string changeText(const FigureInfo& info, const Amount& before, const Amount& now) {
  const auto text = [&info](const Amount& amount) -> std::string {
    if (!amount) return "unknown";
    if (info.figure != Figure::dynamicStack) return grouped(*amount);
    return *amount != 0 ? "yes" : "no";
  };
  return std::string(info.label) + " " + text(before) + " -> " + text(now);
}

std::optional<JudgedLaunch> judgedLaunchOf(const KernelRecord& record, std::optional<int> block) {
  const std::optional<Target> target = findTarget(record.usage.target);
  const detail::StatedFields& stated = record.stated;
  if (!target || !stated.numRegs || !stated.sharedSizeBytes ||
      !(block || stated.maxThreadsPerBlock)) {
    return std::nullopt;
  }
  const KernelAttributes& kernel = record.usage.attributes;
  const int threads = block ? *block : referenceBlock(*target, kernel);
  return JudgedLaunch{*target, threads, occupancy(*target, kernel, threads)};
}

Figures figuresOf(const KernelRecord& record, std::optional<int> block) {
  Figures figures;
  for (const FigureInfo& info : allFigures) figures[info.figure] = info.statedBy(record);
  const std::optional<JudgedLaunch> launch = judgedLaunchOf(record, block);
  if (launch && launch->occupancy.caveat != Caveat::specialMode) {
    figures[Figure::wavesPerSimd] = launch->occupancy.wavesPerSimd;
  }
  return figures;
}

}  // namespace hipgauge::cli
