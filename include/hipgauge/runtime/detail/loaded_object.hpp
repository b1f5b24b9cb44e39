#pragma once

#include <cstdint>
#include <hipgauge/binary/detail/amdgpu/loadable.hpp>
#include <hipgauge/binary/detail/amdgpu/loader_checks.hpp>
#include <hipgauge/binary/detail/cuda/fatbin.hpp>
#include <hipgauge/binary/detail/elf.hpp>
#include <hipgauge/binary/detail/format.hpp>
#include <hipgauge/detail/config.hpp>
#include <hipgauge/detail/printable.hpp>
#include <hipgauge/error.hpp>
#include <hipgauge/runtime/detail/device_facts.hpp>
#include <hipgauge/runtime/detail/hip.hpp>
#include <hipgauge/runtime/detail/kernel_code.hpp>
#include <hipgauge/runtime/detail/native_function.hpp>
#include <hipgauge/runtime/device.hpp>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

HIPGAUGE_DETAIL_BEGIN_SELDOM_RUN

namespace hipgauge::detail {

/// A cubin, fatbin or PTX, which goes to the driver whole. It too takes no length.
inline LoadableCode wholeNvidiaImage(const Bytes& image, const std::string& name) {
  withContext([&] { return name; },
              [&] {
                const Format format = identify(image);
                if (format == Format::cubin) Elf(image).checkBounds();
                if (format == Format::cudaFatbin) {
                  forEachFatbinEntry(firstFatbin(image), [](const FatbinEntry&) {});
                }
              });
  LoadableCode code;
  code.image = image.text();  // PTX has to end in a NUL, which a std::string supplies.
  return code;
}

/// The checked images in `file` that suit `gpu`.
inline std::vector<LoadableCode> codeFor(const DeviceFacts& gpu, const Bytes& file,
                                         const std::string& name) {
  if (!isNvidiaImage(file)) {
    return selectCode(file, name, gpu.targetId, !onNvidia && !amdRuntimeBefore(6, 4));
  }
  if (onNvidia) return {wholeNvidiaImage(file, name)};
  throw Error(ErrorCode::wrongTarget, name + ": the GPU needs code for " + gpu.targetId +
                                          ", but the file holds code for NVIDIA GPUs");
}

/// One code object on one device. It is loaded when first needed, since a library can hold
/// hundreds, and unloaded with the last kernel that uses it.
class LoadedObject final : public KernelCode {
 public:
  LoadedObject(LoadableCode code, Device device, std::string file)
      : code_(std::move(code)), device_(device), file_(std::move(file)) {}

  ~LoadedObject() override {
    if (handle_ == nullptr || processIsExiting.load()) return;
    try {
      const DeviceScope scope(device_.ordinal());
      const PendingError pending;
      const RelaxedCapture relaxed;
      succeeded(hipModuleUnload(handle_));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the device is gone already
    }
  }

  /// Empty on NVIDIA, and for SPIR-V.
  [[nodiscard]] const std::vector<KernelInfo>& kernels() const noexcept { return code_.kernels; }

  /// 0 on NVIDIA.
  [[nodiscard]] std::size_t kernelCount() const noexcept {
    return code_.kernels.size() + code_.entryPoints.size();
  }

  [[nodiscard]] hipModule_t handle() const {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (handle_ == nullptr) {
      if (code_.codeObjectVersion != 0) check();
      const DeviceScope scope(device_.ordinal());
      const PendingError pending;
      const RelaxedCapture relaxed;
      hipModule_t loaded = nullptr;
      const hipError_t status = hipModuleLoadData(&loaded, code_.image.c_str());
      if (status != hipSuccess) failToLoad(status);
      watchForExit();
      handle_ = loaded;
    }
    return handle_;
  }

  /// The kernels' names as in the binary. None if NVIDIA's driver is older than CUDA 12.4.
  [[nodiscard]] std::optional<std::vector<std::string>> symbols() const {
    std::vector<std::string> names = code_.entryPoints;
#if HIPGAUGE_DETAIL_NVIDIA
    auto* const getCount =
        optionalFunction<CUresult(unsigned*, CUmodule)>("cuModuleGetFunctionCount");
    auto* const enumerate =
        optionalFunction<CUresult(CUfunction*, unsigned, CUmodule)>("cuModuleEnumerateFunctions");
    const DeviceScope scope(device_.ordinal());
    unsigned count = 0;
    if (getCount == nullptr || enumerate == nullptr || getCount(&count, handle()) != CUDA_SUCCESS) {
      return std::nullopt;
    }
    std::vector<CUfunction> functions(count);
    if (count != 0 && enumerate(functions.data(), count, handle()) != CUDA_SUCCESS) {
      return std::nullopt;
    }
    for (CUfunction function : functions) names.push_back(NativeFunction{function}.name());
#endif
    for (const KernelInfo& kernel : code_.kernels) names.emplace_back(kernel.name);
    return names;
  }

 private:
  [[gnu::cold]] void check() const {
    const bool needsStrtab = amdRuntimeBefore(7, 3);  // 5.2 and 6.3 crash without, and 7.2 refuses.
    withContext(
        [&] { return file_ + ": the code object for " + code_.target; },
        [&] { LoaderChecks::run(Bytes(code_.image.data(), code_.image.size()), needsStrtab); });
  }

  [[noreturn]] void failToLoad(hipError_t status) const {
    const std::string gpu = printable(device_.name()) + " (" + device_.targetId() + ")";
    if (onNvidia && status == hipErrorNoBinaryForGpu) {
      throw Error(ErrorCode::wrongTarget, file_ + ": the file holds no code that runs on " + gpu,
                  static_cast<int>(status));
    }
    if (onNvidia) failHip(status, file_ + ": loading it on " + gpu);
    if (code_.target == spirvTarget) failHip(status, file_ + ": compiling its SPIR-V for " + gpu);
    const std::string version = "code object v" + std::to_string(code_.codeObjectVersion);
    const bool mayBeTooNew = code_.codeObjectVersion > 4;
    failHip(status, file_ + ": loading " + version + " for " + code_.target + " on " + gpu +
                        (mayBeTooNew ? ", which this HIP may be too old for "
                                       "(see -mcode-object-version),"
                                     : ""));
  }

  [[nodiscard]] std::uint64_t computeHash() const override { return hashBytes(code_.image); }

  LoadableCode code_;  // HIP may refer to the image for as long as it is loaded.
  Device device_;
  std::string file_;
  mutable std::mutex mutex_;
  mutable hipModule_t handle_ = nullptr;
};

}  // namespace hipgauge::detail

HIPGAUGE_DETAIL_END_SELDOM_RUN
