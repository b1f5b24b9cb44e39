#pragma once

#include <cstddef>
#include <cstdint>
#include <hipgauge/model/attributes.hpp>
#include <hipgauge/model/launch_config.hpp>
#include <hipgauge/runtime/detail/hip.hpp>
#include <string>

namespace hipgauge::detail {

/// A kernel as HIP names it. HIP has one set of calls for a module's function and another for a
/// `__global__` function, and this hides which. The kernel's device must be current.
struct NativeFunction {
  hipFunction_t handle = nullptr;
  const void* hostFunction = nullptr;

  /// The four fields that HIP states.
  [[nodiscard]] KernelAttributes attributes() const {
    const PendingError pending;
    if (hostFunction != nullptr) {
      hipFuncAttributes stated{};
      checkHip(hipFuncGetAttributes(&stated, hostFunction),
               "reading a __global__ function's attributes");
      return {stated.numRegs, stated.localSizeBytes, stated.maxThreadsPerBlock,
              stated.sharedSizeBytes};
    }
    const auto read = [this](hipFunction_attribute which) {
      int value = 0;
      checkHip(hipFuncGetAttribute(&value, which, handle), "hipFuncGetAttribute");
      return value;
    };
    return {read(HIP_FUNC_ATTRIBUTE_NUM_REGS),
            static_cast<std::size_t>(read(HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)),
            read(HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
            static_cast<std::size_t>(read(HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES))};
  }

  /// The runtime's count of resident blocks.
  [[nodiscard]] int residentBlocks(int block, std::size_t dynamicShared) const {
    const PendingError pending;
    int blocks = 0;
    checkHip(hostFunction != nullptr ? hipOccupancyMaxActiveBlocksPerMultiprocessor(
                                           &blocks, hostFunction, block, dynamicShared)
                                     : hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
                                           &blocks, handle, block, dynamicShared),
             "the runtime's occupancy query");
    return blocks;
  }

  /// `arguments` points to each argument. A module's function can take `extra` instead.
  [[nodiscard]] hipError_t launch(const LaunchConfig& config, hipStream_t stream, void** arguments,
                                  void** extra) const noexcept {
    if (hostFunction != nullptr) {
      return hipLaunchKernel(hostFunction, config.grid, config.block, arguments,
                             config.dynamicSharedBytes, stream);
    }
    return callWith(hipModuleLaunchKernel, config, stream, arguments, extra);
  }

  [[nodiscard]] bool offersCooperativeLaunch() const noexcept {
    return hostFunction != nullptr || cooperativeLauncher() != nullptr;
  }

  [[nodiscard]] hipError_t launchCooperative(const LaunchConfig& config, hipStream_t stream,
                                             void** arguments) const noexcept {
    if (hostFunction != nullptr) {
      return hipLaunchCooperativeKernel(hostFunction, config.grid, config.block, arguments,
                                        static_cast<unsigned>(config.dynamicSharedBytes), stream);
    }
    return callWith(cooperativeLauncher(), config, stream, arguments);
  }

#if HIPGAUGE_DETAIL_NVIDIA
  /// As in the binary. Empty where the runtime cannot tell.
  [[nodiscard]] std::string name() const {
    static auto* const getName =
        optionalFunction<CUresult(const char**, CUfunction)>("cuFuncGetName");
    const char* found = nullptr;
    CUfunction function = driverHandle();
    if (getName != nullptr && function != nullptr) getName(&found, function);
    return found != nullptr ? found : "";
  }

  /// Null where the runtime has none for a `__global__` function.
  [[nodiscard]] CUfunction driverHandle() const noexcept {
    CUfunction function = handle;
    if (hostFunction != nullptr) {
      succeeded(hipCUDAErrorTohipError(cudaGetFuncBySymbol(&function, hostFunction)));
    }
    return function;
  }

  /// The opt-in that more than 48 KiB of shared memory needs.
  void allowDynamicShared(std::size_t bytes) const {
    const int value = static_cast<int>(bytes);
    checkHip(
        hostFunction != nullptr
            ? hipFuncSetAttribute(hostFunction, hipFuncAttributeMaxDynamicSharedMemorySize, value)
            : hipCUResultTohipError(cuFuncSetAttribute(
                  handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, value)),
        "raising a kernel's limit on dynamic shared memory");
  }

  /// The largest cooperative grid that the runtime accepts.
  [[nodiscard]] std::int64_t acceptedGrid(int block, std::size_t dynamicShared,
                                          int multiprocessors) const {
    return std::int64_t{residentBlocks(block, dynamicShared)} * multiprocessors;
  }
#else
  /// As in the binary. Empty where the runtime cannot tell.
  [[nodiscard]] std::string name() const {
    const char* found = hostFunction != nullptr ? hipKernelNameRefByPtr(hostFunction, nullptr)
                                                : hipKernelNameRef(handle);
    return found != nullptr ? found : "";
  }

  void allowDynamicShared(std::size_t /*bytes*/) const noexcept {}

  /// The largest cooperative grid that the runtime accepts. It checks against this query's grid.
  [[nodiscard]] std::int64_t acceptedGrid(int block, std::size_t dynamicShared,
                                          int /*multiprocessors*/) const {
    const PendingError pending;
    int grid = 0;
    int chosenBlock = 0;
    checkHip(hostFunction != nullptr ? hipOccupancyMaxPotentialBlockSize(
                                           &grid, &chosenBlock, hostFunction, dynamicShared, block)
                                     : hipModuleOccupancyMaxPotentialBlockSize(
                                           &grid, &chosenBlock, handle, dynamicShared, block),
             "the runtime's occupancy query");
    return grid;
  }
#endif

 private:
  using CooperativeLauncher = hipError_t(hipFunction_t, unsigned, unsigned, unsigned, unsigned,
                                         unsigned, unsigned, unsigned, hipStream_t, void**);

  /// Null before HIP 5.5.
  static CooperativeLauncher* cooperativeLauncher() noexcept {
#if HIPGAUGE_DETAIL_NVIDIA
    return [](auto... all) { return hipCUResultTohipError(cuLaunchCooperativeKernel(all...)); };
#elif HIP_VERSION >= 50500000
    return &hipModuleLaunchCooperativeKernel;
#else
    static auto* const found =
        optionalFunction<CooperativeLauncher>("hipModuleLaunchCooperativeKernel");
    return found;
#endif
  }

  template <class Launcher, class... Rest>
  hipError_t callWith(Launcher launcher, const LaunchConfig& config, Rest... rest) const noexcept {
    return launcher(handle, config.grid.x, config.grid.y, config.grid.z, config.block.x,
                    config.block.y, config.block.z,
                    static_cast<unsigned>(config.dynamicSharedBytes), rest...);
  }
};

}  // namespace hipgauge::detail
