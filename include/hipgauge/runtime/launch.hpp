#pragma once

#include <hipgauge/detail/config.hpp>
#include <hipgauge/model/launch_config.hpp>
#include <hipgauge/model/work.hpp>
#include <hipgauge/runtime/detail/default_stream.hpp>
#include <hipgauge/runtime/detail/hip_api.hpp>
#include <hipgauge/runtime/detail/parameter.hpp>

namespace hipgauge {
namespace detail {

LaunchConfig launchGlobalFunction(const void* address, const Work& work, hipStream_t stream,
                                  void** arguments);
LaunchConfig learnFromGlobalFunction(const void* address, const Work& work, hipStream_t stream,
                                     void** arguments);

/// Inlined into the caller, whose optimiser then drops the adaptive code if it is never used.
template <bool PerThread, class... Args>
[[gnu::always_inline]] inline LaunchConfig launchTyped(void (*function)(Args...), const Work& work,
                                                       hipStream_t stream,
                                                       const typename Given<Args>::Type&... args) {
  (static_cast<void>(parameterFor<Args>()), ...);  // Refuses references.
  void* pointers[] = {untypedAddress(args)..., nullptr};
  const auto* address = reinterpret_cast<const void*>(function);
  stream = PerThread && stream == nullptr ? hipStreamPerThread : streamMeant<PerThread>(stream);
  return workSpec(work).adaptive ? learnFromGlobalFunction(address, work, stream, pointers)
                                 : launchGlobalFunction(address, work, stream, pointers);
}

}  // namespace detail

/// Chooses a launch for `work` and queues it where `<<<>>>` would: on the stream's device, which
/// for a default stream is the current one. Returns the launch. The arguments convert as in a call.
///
///     // Was: scale<<<(n + 255) / 256, 256, 0, stream>>>(values, n);
///     hipgauge::launch(&scale, hipgauge::Work::items(n), stream, values, n);
///
/// The first call for a function and a device reads the kernel's resources; later ones allocate
/// nothing. It is safe from many threads, under capture and across `dlclose`. No items launch
/// nothing, and work that the kernel cannot do throws `ErrorCode::invalidLaunch`. With
/// `Work::adaptive()` it learns from its own calls.
template <class... Args, bool PerThread = HIPGAUGE_DETAIL_PER_THREAD>
[[gnu::always_inline]] inline LaunchConfig launch(void (*function)(Args...), const Work& work,
                                                  hipStream_t stream,
                                                  typename detail::Given<Args>::Type... args) {
  return detail::launchTyped<PerThread>(function, work, stream, args...);
}

/// The same, on the default stream.
template <class... Args, bool PerThread = HIPGAUGE_DETAIL_PER_THREAD>
[[gnu::always_inline]] inline LaunchConfig launch(void (*function)(Args...), const Work& work,
                                                  typename detail::Given<Args>::Type... args) {
  return detail::launchTyped<PerThread>(function, work, nullptr, args...);
}

}  // namespace hipgauge

#if HIPGAUGE_DETAIL_WITH_BODIES
#include <hipgauge/runtime/impl/launch.hpp>
#endif
