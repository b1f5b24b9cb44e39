#pragma once

#include <cstdint>
#include <hipgauge/detail/launch_candidates.hpp>
#include <hipgauge/runtime/detail/adaptive/call.hpp>
#include <hipgauge/runtime/detail/adaptive/learner.hpp>
#include <hipgauge/runtime/detail/launch_work.hpp>
#include <hipgauge/runtime/detail/planning.hpp>
#include <vector>

namespace hipgauge::detail {

/// An adaptive call of one kernel, whose options are blocks and grids. It refers to its arguments.
class KernelCall final : public AdaptiveCall {
 public:
  KernelCall(const UntypedKernel& kernel, const KernelState& state, const Work& asked)
      : kernel_(kernel), state_(state) {
    work = &asked;
    amount = greater<std::uint64_t>(asked.itemCount(), 1);
    // The key only groups calls. Each launch is checked against its own call's constraints.
    const WorkSpec& spec = workSpec(asked);
    key.add(kindOf(spec));
    key.add(BucketKey::bucketsOf(spec.x, spec.y, spec.z, spec.width) |
            BucketKey::bucketOf(spec.sharedFixed) << 32U | spec.sharedPerThread << 40U);
    key.add(constraintsOf(spec));
    key.add(fractionOf(spec));
  }

  [[nodiscard]] const UntypedKernel& kernelOf(std::size_t /*variant*/) const override {
    return kernel_;
  }

  [[nodiscard]] const KernelState& stateAt(std::size_t /*variant*/) const override {
    return state_;
  }

  [[nodiscard]] LaunchConfig launchOf(const Option& option) const override {
    if (option.block.x == 0) return requireLaunch(state_, *work);
    // A cache is the user's to edit. Threads in a dimension that the work lacks would repeat items.
    const LaunchSpace space(state_.spec, state_.planning, state_.model, *work);
    const WorkSpec& spec = space.work();
    if (space.requiredThreads() == 0 &&
        ((option.block.y > 1 && spec.y <= 1) || (option.block.z > 1 && spec.z <= 1))) {
      return LaunchSpace::none(LaunchReason::noBlockAllowed);
    }
    LaunchConfig config = space.launch(
        option.block, option.maxBlocks == 0 ? allBlocks : option.maxBlocks, LaunchReason::trial);
    if (isPersistent()) config = clampToResident(state_, *work, config);
    return refusalOf(state_, config) == Refusal::none ? config
                                                      : LaunchSpace::none(LaunchReason::doesNotFit);
  }

  [[nodiscard]] Option modelsPick() const override { return {}; }

  [[gnu::cold]] void list(const Option& /*pick*/, std::size_t most,
                          std::vector<Candidate>& candidates,
                          std::vector<Option>& options) const override {
    candidates = launchCandidates(state_.spec, state_.planning, *work, most);
    options = std::vector<Option>(candidates.size());
    for (std::size_t i = 1; i < options.size(); ++i) options[i] = optionOf(candidates[i].config);
  }

  /// A grid that needs no striding stays so at other sizes.
  [[nodiscard]] Option optionOf(const LaunchConfig& config) const override {
    const bool whole = !isPersistent() && config == launchOf({config.block});
    return {config.block, whole ? 0 : config.grid.volume()};
  }

 private:
  [[nodiscard]] bool isPersistent() const noexcept {
    return workSpec(*work).mapping == Mapping::persistent;
  }

  const UntypedKernel& kernel_;
  const KernelState& state_;
};

/// Made by the kernel's first adaptive call.
inline Learner& learnerOf(const KernelState& kernel) {
  Learned* learner = kernel.learned.load(std::memory_order_acquire);
  if (learner == nullptr) {
    Learned* const made = new Learner;
    if (kernel.learned.compare_exchange_strong(learner, made)) {
      learner = made;
    } else {
      delete made;
    }
  }
  return static_cast<Learner&>(*learner);
}

[[gnu::noinline]] inline LaunchConfig askLearner(const UntypedKernel& kernel,
                                                 const KernelState& state, const Work& work,
                                                 hipStream_t stream, void** arguments) {
  const Work usable = needsMask(work) ? underMaskOf(state, stream, work) : work;
  const LaunchConfig config =
      learnerOf(state).launch(KernelCall(kernel, state, usable), stream, arguments).config;
  if (config.reason == LaunchReason::tuned) state.recent.keep(work, config);
  return config;
}

/// As `launchWork()`, and learns from the call. `state` is the kernel's.
inline LaunchConfig launchAdaptiveWork(const UntypedKernel& kernel, const KernelState& state,
                                       const Work& work, hipStream_t stream, void** arguments) {
  LaunchConfig config;
  if (launchAgain(state, work, stream, arguments, config)) return config;
  return adaptiveSwitch() ? askLearner(kernel, state, work, stream, arguments)
                          : launchNewWork(state, work, stream, arguments);
}

}  // namespace hipgauge::detail
