#pragma once

#include <hipgauge/detail/launch_text.hpp>
#include <hipgauge/detail/occupancy_text.hpp>
#include <hipgauge/detail/printable.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/model/rate_variant.hpp>
#include <hipgauge/runtime/detail/adaptive/learner.hpp>
#include <hipgauge/runtime/detail/adaptive/variant_call.hpp>
#include <hipgauge/runtime/detail/launch_checks.hpp>
#include <hipgauge/runtime/dispatcher.hpp>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace hipgauge::detail {

HIPGAUGE_DETAIL_INLINE std::optional<VariantRating> rateIfRunnable(
    const UntypedKernel& kernel, const LaunchConfig& config) noexcept {
  const KernelState& state = stateOf(kernel);
  if (refusalOf(state, config) != Refusal::none) return std::nullopt;
  return rateVariant(state.spec, state.planning, config);
}

HIPGAUGE_DETAIL_INLINE void assess(const UntypedKernel& kernel, VariantReport& report) {
  const std::optional<VariantRating> rating = rateIfRunnable(kernel, report.config);
  if (!rating) {
    report.explanation = "cannot run: " + refusalText(stateOf(kernel), report.config);
    return;
  }
  report.verdict = Verdict::outranked;
  report.rating = *rating;
  const KernelAttributes& attributes = kernel.attributes();
  const std::string spills = rating->spills == 0 ? "no spills"
                             : attributes.vgprSpills
                                 ? counted(rating->spills, "VGPR") + " spilled"
                                 : counted(attributes.localSizeBytes, "byte") + " of scratch";
  report.explanation = configText({report.config.grid, report.config.block}) + ", " +
                       percentText(rating->occupancy.fraction) + " occupancy, " +
                       percentText(rating->balance) + " balance, " + spills;
}

/// What weighs most against `loser`, and by how much.
inline std::string whyOutranked(const VariantReport& loser, const VariantReport& winner) {
  const VariantRating& lost = loser.rating;
  const VariantRating& won = winner.rating;
  if (lost.spills > won.spills) return "spills more";
  if (lost.occupancy.blocks == 0) return "may not fit";
  if (lost.cost <= won.cost || won.cost <= 0) {
    return lost.sharedBytes < won.sharedBytes ? "rates the same, with less shared memory"
                                              : "rates the same, and was added later";
  }
  const double total = lost.cost / won.cost;
  const double byTail = won.balance / lost.balance;
  const double byLoads = loadsFactor(loser.config) / loadsFactor(winner.config);
  const double byRows = rowsFactor(loser.config.block) / rowsFactor(winner.config.block);
  const double byWaves = total / byTail / byLoads / byRows;
  const double most = greater(greater(byTail, byLoads), greater(byRows, byWaves));
  const char* cause = byTail >= most    ? "leaves more of the device idle"
                      : byLoads >= most ? "does less in each thread"
                      : byRows >= most  ? "has narrower rows of threads"
                                        : "has fewer waves to hide latency";
  return std::string(cause) + " (" + percentText(lesser(total, 1e4)) + " of the winner's cost)";
}

HIPGAUGE_DETAIL_INLINE void insertRanked(std::vector<VariantReport>& ranking,
                                         VariantReport report) {
  auto place = report.canRun() ? ranking.begin() : ranking.end();
  while (place != ranking.end() && place->canRun() && !ranksBefore(report.rating, place->rating)) {
    ++place;
  }
  ranking.insert(place, std::move(report));
}

HIPGAUGE_DETAIL_INLINE void declareWinner(std::vector<VariantReport>& ranking) {
  for (VariantReport& report : ranking) {
    if (!report.canRun()) return;
    const bool first = &report == &ranking.front();
    if (first) report.verdict = Verdict::chosen;
    report.explanation.insert(
        0, first ? "chosen: " : "outranked, as it " + whyOutranked(report, ranking.front()) + ": ");
  }
}

HIPGAUGE_DETAIL_INLINE std::string rankingText(const std::vector<VariantReport>& ranking) {
  std::string text;
  for (const VariantReport& report : ranking) {
    text += (text.empty() ? "" : "\n") + printable(report.name) + ": " + report.explanation;
  }
  return text.empty() ? "the dispatcher has no variants" : text;
}

HIPGAUGE_DETAIL_INLINE void failNoVariant(const std::vector<VariantReport>& ranking) {
  throw Error(ErrorCode::invalidLaunch,
              "no variant can run this problem:\n" + rankingText(ranking));
}

HIPGAUGE_DETAIL_INLINE void failVariantNumber(std::size_t variant, std::size_t count) {
  throw Error(ErrorCode::invalidArgument,
              "there is no variant " + grouped(variant) + ": the dispatcher has " + grouped(count));
}

HIPGAUGE_DETAIL_INLINE void refuseVariant(const std::string& name, const char* cause) {
  throw Error(ErrorCode::invalidArgument, "variant '" + printable(name) + "' " + cause);
}

HIPGAUGE_DETAIL_INLINE std::shared_ptr<Learner> makeLearner() {
  return std::make_shared<Learner>();
}

HIPGAUGE_DETAIL_INLINE VariantChoice launchAdaptiveVariant(Learner& learner,
                                                           const VariantSet& variants,
                                                           hipStream_t stream, void** arguments) {
  const VariantCall call(variants);
  const KernelState& kernel = call.anyKernel();
  const DeviceScope scope(kernel.gpu.ordinal, kernel.gpu.hasSiblings);
  checkStreamDevice(kernel, stream);
  return learner.launch(call, stream, arguments);
}

HIPGAUGE_DETAIL_INLINE AdaptiveReport reportOnVariants(Learner* learner,
                                                       const VariantSet& variants) {
  if (learner != nullptr) return learner->report(VariantCall(variants));
  const VariantChoice pick = variants.select();
  return {AdaptiveState::off, pick.variant, pick.config, {}, "off: the dispatcher is not adaptive"};
}

}  // namespace hipgauge::detail
