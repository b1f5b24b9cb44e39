#pragma once

#include <hipgauge/detail/wording.hpp>
#include <hipgauge/error.hpp>
#include <hipgauge/model/devices.hpp>
#include <hipgauge/runtime/detail/device_facts.hpp>
#include <hipgauge/runtime/detail/hip.hpp>
#include <mutex>
#include <string>
#include <vector>

namespace hipgauge {

/// One of HIP's GPUs. A handle: cheap to copy, and valid until the process ends.
///
///     const hipgauge::Device gpu = hipgauge::Device::current();
///     const hipgauge::Occupancy o = hipgauge::occupancy(gpu.spec(), {136, 0, 256, 0}, 256);
class Device {
 public:
  /// The number of GPUs. With no GPU or no driver it is 0, and no error.
  [[nodiscard]] static int count() noexcept {
    int devices = 0;
    return detail::succeeded(hipGetDeviceCount(&devices)) ? devices : 0;
  }

  /// The GPU that `hipGetDevice` names on this thread.
  [[nodiscard]] static Device current() {
    int ordinal = 0;
    const hipError_t status = hipGetDevice(&ordinal);
    if (status != hipSuccess) detail::failHip(status, "finding a GPU");
    return Device(ordinal);
  }

  /// The GPU with this number, as for `hipSetDevice`. It does not become the current one.
  explicit Device(int ordinal) : facts_(&factsFor(ordinal)) {}

  [[nodiscard]] int ordinal() const noexcept { return facts_->ordinal; }

  /// The product's name, such as "AMD Instinct MI300X".
  [[nodiscard]] const std::string& name() const noexcept { return facts_->name; }

  /// The target with its features, such as "gfx90a:sramecc+:xnack-" or "sm_90".
  [[nodiscard]] const std::string& targetId() const noexcept { return facts_->targetId; }

  /// HIP's `multiProcessorCount`: CUs, SMs or, on RDNA, WGPs.
  [[nodiscard]] int multiprocessors() const noexcept { return facts_->multiprocessors; }

  /// False for a GPU that hipgauge's tables lack. Its kernels still load and launch, their
  /// occupancy is the runtime's, and `spec()` is an estimate from what HIP says.
  [[nodiscard]] bool inTables() const noexcept { return facts_->inTables; }

  /// The GPU as the model takes it, with the count of CUs or SMs that HIP gives.
  [[nodiscard]] const DeviceSpec& spec() const noexcept { return facts_->spec; }

  friend bool operator==(Device a, Device b) noexcept { return a.facts_ == b.facts_; }
  friend bool operator!=(Device a, Device b) noexcept { return !(a == b); }

  /// For hipgauge's own use; found by argument-dependent lookup only.
  friend const detail::DeviceFacts& factsOf(Device device) noexcept { return *device.facts_; }

 private:
  static const detail::DeviceFacts& factsFor(int ordinal) {
    // Never destroyed, so that a static Module or Kernel may outlive it.
    struct Known {
      std::mutex mutex;
      std::vector<const detail::DeviceFacts*> devices;
    };
    static Known& known = *new Known;
    const std::lock_guard<std::mutex> lock(known.mutex);
    for (const detail::DeviceFacts* facts : known.devices) {
      if (facts->ordinal == ordinal) return *facts;
    }
    const int devices = count();
    if (ordinal < 0 || ordinal >= devices) {
      throw Error(ErrorCode::invalidArgument, "there is no device " + std::to_string(ordinal) +
                                                  ": HIP has " + detail::counted(devices, "GPU"));
    }
    return *known.devices.emplace_back(
        new detail::DeviceFacts(ordinal, devices, detail::askAboutDevice(ordinal)));
  }

  const detail::DeviceFacts* facts_;
};

}  // namespace hipgauge
