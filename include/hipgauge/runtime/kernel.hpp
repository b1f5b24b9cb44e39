#pragma once

#include <hipgauge/error.hpp>
#include <hipgauge/model/launch_config.hpp>
#include <hipgauge/runtime/detail/default_stream.hpp>
#include <hipgauge/runtime/detail/parameter.hpp>
#include <hipgauge/runtime/untyped_kernel.hpp>

namespace hipgauge {

/// A kernel that takes `Args...`. Get one from `Module::kernel()` or `hipgauge::kernel()`. Its
/// queries are those of `UntypedKernel`.
///
///     auto saxpy = module.kernel<float, const float*, float*, int>("saxpy");
///     saxpy.launch(hipgauge::Work::items(n), 2.0f, x, y, n);
template <class... Args>
class Kernel : public UntypedKernel {
 public:
  /// Gives types to a kernel. Throws `ErrorCode::argumentMismatch` if their count, sizes or kinds
  /// (pointer or value) differ from those that the code object or the driver states.
  explicit Kernel(const UntypedKernel& kernel) : UntypedKernel(kernel) {
    requireParameters({detail::parameterFor<Args>()...});
  }

  [[nodiscard]] const UntypedKernel& untyped() const noexcept { return *this; }

  /// Checks the launch, and queues it on the null stream of the kernel's device. An empty grid
  /// launches nothing. What the kernel cannot run throws `ErrorCode::invalidLaunch`, with the
  /// limit and the value. Allocates nothing unless it throws.
  void launch(const LaunchConfig& config, Args... args) const { send(config, {}, false, args...); }

  /// The same, on a stream of the kernel's device.
  void launch(const LaunchConfig& config, hipStream_t stream, Args... args) const {
    send(config, stream, false, args...);
  }

  /// Chooses a launch for `work`, queues it on a stream of the kernel's device and returns it.
  /// (A template, so that `launch({}, ...)` still means a `LaunchConfig`.)
  template <int = 0>
  [[gnu::always_inline]] LaunchConfig launch(const Work& work, hipStream_t stream,
                                             Args... args) const {
    void* pointers[] = {detail::untypedAddress(args)..., nullptr};
    return UntypedKernel::launch(work, detail::streamMeant(stream), pointers);
  }

  /// The same, on the null stream.
  template <int = 0>
  [[gnu::always_inline]] LaunchConfig launch(const Work& work, Args... args) const {
    return launch(work, hipStream_t{}, args...);
  }

  /// As `launch()`, for a kernel whose blocks wait on each other. The grid may be at most
  /// `largestCooperativeGrid()`, as that of `Work::persistent()` is.
  void launchCooperative(const LaunchConfig& config, Args... args) const {
    send(config, {}, true, args...);
  }

  /// The same, on a stream of the kernel's device.
  void launchCooperative(const LaunchConfig& config, hipStream_t stream, Args... args) const {
    send(config, stream, true, args...);
  }

 private:
  void send(const LaunchConfig& config, hipStream_t stream, bool cooperative,
            const Args&... args) const {
    void* pointers[] = {detail::untypedAddress(args)..., nullptr};
    stream = detail::streamMeant(stream);
    cooperative ? UntypedKernel::launchCooperative(config, stream, pointers)
                : UntypedKernel::launch(config, stream, pointers);
  }
};

}  // namespace hipgauge
