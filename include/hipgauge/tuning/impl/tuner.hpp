#pragma once

#include <hipgauge/storage/detail/tuning_cache.hpp>
#include <hipgauge/tuning/detail/tuning_job.hpp>
#include <hipgauge/tuning/tuner.hpp>
#include <utility>

namespace hipgauge {

HIPGAUGE_DETAIL_INLINE Tuner::Tuner(TuningOptions options)
    : options_(std::move(options)),
      cache_(std::make_unique<detail::TuningCache>(options_.cachePath, options_.onWarning)) {
  if (options_.maxTrials < 1 || options_.repeats < 1) {
    throw Error(ErrorCode::invalidArgument, "tuning needs maxTrials and repeats of at least 1");
  }
}

HIPGAUGE_DETAIL_INLINE Tuner::~Tuner() = default;

HIPGAUGE_DETAIL_INLINE TuningResult Tuner::tuneUntyped(const UntypedKernel& kernel,
                                                       const Work& work, hipStream_t stream,
                                                       const Rerun& rerun, void** arguments) {
  return detail::TuningJob{options_, *cache_, stream, rerun, arguments}.tuneLaunch(kernel, work);
}

HIPGAUGE_DETAIL_INLINE TuningResult Tuner::tuneVariants(std::vector<VariantReport> ranking,
                                                        std::uint64_t size, hipStream_t stream,
                                                        const Rerun& rerun, void** arguments,
                                                        const KernelOf& kernelOf) {
  return detail::TuningJob{options_, *cache_, stream, rerun, arguments}.tuneVariants(
      std::move(ranking), size, kernelOf);
}

}  // namespace hipgauge
