#pragma once

#include <hipgauge/runtime/detail/adaptive/kernel_call.hpp>
#include <hipgauge/runtime/detail/kernel_state.hpp>
#include <hipgauge/runtime/detail/launch.hpp>
#include <hipgauge/runtime/detail/launch_work.hpp>
#include <hipgauge/runtime/detail/planning.hpp>
#include <hipgauge/runtime/untyped_kernel.hpp>
#include <utility>

namespace hipgauge {

HIPGAUGE_DETAIL_INLINE UntypedKernel UntypedKernel::borrow(hipFunction_t function, Device device) {
  if (function == nullptr) throw Error(ErrorCode::invalidArgument, "the hipFunction_t is null");
  const detail::DeviceScope scope(device.ordinal());
  const detail::NativeFunction native{function};
  return UntypedKernel({native, device, native.name(), native.attributes()});
}

HIPGAUGE_DETAIL_INLINE UntypedKernel::UntypedKernel(detail::ResolvedKernel source)
    : state_(std::make_shared<const detail::KernelState>(std::move(source))),
      table_(&state_->table) {}

HIPGAUGE_DETAIL_INLINE const std::string& UntypedKernel::name() const noexcept {
  return state_->name;
}

HIPGAUGE_DETAIL_INLINE Device UntypedKernel::device() const noexcept { return state_->device; }

HIPGAUGE_DETAIL_INLINE const KernelAttributes& UntypedKernel::attributes() const noexcept {
  return state_->attributes;
}

HIPGAUGE_DETAIL_INLINE const std::optional<KernelInfo>& UntypedKernel::info() const noexcept {
  return state_->info;
}

HIPGAUGE_DETAIL_INLINE std::optional<std::uint64_t> UntypedKernel::codeHash() const {
  return state_->code ? state_->code->hash() : std::nullopt;
}

HIPGAUGE_DETAIL_INLINE hipFunction_t UntypedKernel::nativeHandle() const noexcept {
  return state_->function.handle;
}

HIPGAUGE_DETAIL_INLINE const void* UntypedKernel::hostFunction() const noexcept {
  return state_->function.hostFunction;
}

HIPGAUGE_DETAIL_INLINE Occupancy
UntypedKernel::computeOccupancy(std::int64_t block, std::size_t dynamicSharedBytes) const {
  return state_->occupancy(block, dynamicSharedBytes);
}

HIPGAUGE_DETAIL_INLINE int UntypedKernel::runtimeOccupancy(std::int64_t block,
                                                           std::size_t dynamicSharedBytes) const {
  return state_->runtimeBlocks(block, dynamicSharedBytes);
}

HIPGAUGE_DETAIL_INLINE Advice UntypedKernel::advise(std::int64_t block,
                                                    std::size_t dynamicSharedBytes) const {
  if (!state_->gpu.inTables) return {};
  return hipgauge::advise(state_->spec, state_->planning, block, dynamicSharedBytes);
}

HIPGAUGE_DETAIL_INLINE std::string UntypedKernel::explain(std::int64_t block,
                                                          std::size_t dynamicSharedBytes) const {
  return detail::explainOccupancy(*state_, block, dynamicSharedBytes);
}

HIPGAUGE_DETAIL_INLINE std::optional<int> UntypedKernel::registerBudget(
    int wavesPerSimd) const noexcept {
  if (!state_->gpu.inTables) return std::nullopt;
  return hipgauge::registerBudget(state_->spec, wavesPerSimd, state_->model.shape().waveSize);
}

HIPGAUGE_DETAIL_INLINE std::optional<std::size_t> UntypedKernel::dynamicSharedBudget(
    std::int64_t block, int blocks) const {
  return detail::sharedBudget(*state_, block, blocks);
}

HIPGAUGE_DETAIL_INLINE int UntypedKernel::largestBlock(
    std::size_t dynamicSharedBytes) const noexcept {
  return hipgauge::largestBlock(state_->spec, state_->planning, dynamicSharedBytes);
}

HIPGAUGE_DETAIL_INLINE std::int64_t UntypedKernel::largestCooperativeGrid(
    std::int64_t block, std::size_t dynamicSharedBytes) const {
  return state_->cooperativeGrid(block, dynamicSharedBytes);
}

HIPGAUGE_DETAIL_INLINE LaunchConfig UntypedKernel::selectLaunch(const Work& work) const {
  return detail::planLaunch(*state_, work);
}

HIPGAUGE_DETAIL_INLINE LaunchConfig UntypedKernel::selectLaunch(const Work& work,
                                                                hipStream_t stream) const {
  return selectLaunch(detail::underMaskOf(*state_, stream, work));
}

HIPGAUGE_DETAIL_INLINE std::string UntypedKernel::explainLaunch(const Work& work) const {
  return detail::explainPlan(*state_, work);
}

HIPGAUGE_DETAIL_INLINE void UntypedKernel::launch(const LaunchConfig& config, hipStream_t stream,
                                                  void** arguments) const {
  detail::launchUntyped(*state_, config, stream, arguments, false);
}

HIPGAUGE_DETAIL_INLINE LaunchConfig UntypedKernel::chooseAndLaunch(const Work& work,
                                                                   hipStream_t stream,
                                                                   void** arguments) const {
  detail::requireArguments(*state_, arguments);
  const detail::DeviceScope scope(state_->gpu.ordinal, state_->gpu.hasSiblings);
  detail::checkStreamDevice(*state_, stream);
  return detail::launchWork(*state_, work, stream, arguments);
}

HIPGAUGE_DETAIL_INLINE LaunchConfig UntypedKernel::learnAndLaunch(const Work& work,
                                                                  hipStream_t stream,
                                                                  void** arguments) const {
  detail::requireArguments(*state_, arguments);
  const detail::DeviceScope scope(state_->gpu.ordinal, state_->gpu.hasSiblings);
  detail::checkStreamDevice(*state_, stream);
  return detail::launchAdaptiveWork(*this, *state_, work, stream, arguments);
}

HIPGAUGE_DETAIL_INLINE AdaptiveReport UntypedKernel::adaptiveReport(const Work& work) const {
  const Work usable = detail::needsMask(work) ? detail::underMaskOf(*state_, nullptr, work) : work;
  return detail::learnerOf(*state_).report(detail::KernelCall(*this, *state_, usable));
}

HIPGAUGE_DETAIL_INLINE void UntypedKernel::launchPacked(const LaunchConfig& config,
                                                        hipStream_t stream, const void* arguments,
                                                        std::size_t size) const {
  detail::launchPacked(*state_, config, stream, arguments, size);
}

HIPGAUGE_DETAIL_INLINE void UntypedKernel::launchCooperative(const LaunchConfig& config,
                                                             hipStream_t stream,
                                                             void** arguments) const {
  detail::launchUntyped(*state_, config, stream, arguments, true);
}

HIPGAUGE_DETAIL_INLINE void UntypedKernel::requireParameters(
    std::initializer_list<detail::Parameter> declared) const {
  if (!state_->parameters) return;
  const std::string mismatch = detail::mismatchText(*state_->parameters, declared);
  if (!mismatch.empty()) state_->fail(ErrorCode::argumentMismatch, mismatch);
}

}  // namespace hipgauge
