#pragma once

#include <hipgauge/detail/wording.hpp>
#include <hipgauge/runtime/detail/device_facts.hpp>
#include <hipgauge/runtime/detail/hip.hpp>
#include <hipgauge/runtime/device.hpp>
#include <mutex>
#include <vector>

namespace hipgauge {

HIPGAUGE_DETAIL_INLINE int Device::count() noexcept {
  int devices = 0;
  return detail::succeeded(hipGetDeviceCount(&devices)) ? devices : 0;
}

HIPGAUGE_DETAIL_INLINE Device Device::current() {
  int ordinal = 0;
  const hipError_t status = hipGetDevice(&ordinal);
  if (status != hipSuccess) detail::failHip(status, "finding a GPU");
  return Device(ordinal);
}

HIPGAUGE_DETAIL_INLINE Device::Device(int ordinal) : facts_(&factsFor(ordinal)) {}

HIPGAUGE_DETAIL_INLINE int Device::ordinal() const noexcept { return facts_->ordinal; }

HIPGAUGE_DETAIL_INLINE const std::string& Device::name() const noexcept { return facts_->name; }

HIPGAUGE_DETAIL_INLINE const std::string& Device::targetId() const noexcept {
  return facts_->targetId;
}

HIPGAUGE_DETAIL_INLINE int Device::multiprocessors() const noexcept {
  return facts_->multiprocessors;
}

HIPGAUGE_DETAIL_INLINE bool Device::inTables() const noexcept { return facts_->inTables; }

HIPGAUGE_DETAIL_INLINE const DeviceSpec& Device::spec() const noexcept { return facts_->spec; }

HIPGAUGE_DETAIL_INLINE const detail::DeviceFacts& Device::factsFor(int ordinal) {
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

}  // namespace hipgauge
