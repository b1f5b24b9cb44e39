#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <hipgauge/detail/config.hpp>
#include <hipgauge/model/detail/arithmetic.hpp>
#include <hipgauge/model/detail/hardware.hpp>
#include <hipgauge/model/devices.hpp>
#include <hipgauge/model/dim3.hpp>
#include <hipgauge/model/targets.hpp>
#include <hipgauge/runtime/detail/cu_mask.hpp>
#include <hipgauge/runtime/detail/hip.hpp>
#include <hipgauge/runtime/detail/hsa_variables.hpp>
#include <string>

HIPGAUGE_DETAIL_BEGIN_SELDOM_RUN

namespace hipgauge::detail {

/// What HIP says of a GPU.
struct DeviceReport {
  std::string name;
  std::string targetId;
  int multiprocessors = 0;
  int waveSize = 0;
  int threadsPerMultiprocessor = 0;
  std::size_t sharedBytesPerBlock = 0;  ///< On NVIDIA, after the opt-in.
  Dim3 largestBlock;
  Dim3 largestGrid;
  bool cooperativeLaunch = false;
};

inline int deviceAttribute(hipDeviceAttribute_t attribute, int ordinal) {
  int value = 0;
  checkHip(hipDeviceGetAttribute(&value, attribute, ordinal), "hipDeviceGetAttribute");
  return value;
}

inline DeviceReport askAboutDevice(int ordinal) {
  const auto number = [ordinal](hipDeviceAttribute_t which) {
    return deviceAttribute(which, ordinal);
  };
  const auto length = [&](hipDeviceAttribute_t which) {
    return static_cast<std::uint32_t>(number(which));
  };
  DeviceReport report;
  report.multiprocessors = number(hipDeviceAttributeMultiprocessorCount);
  report.waveSize = number(hipDeviceAttributeWarpSize);
  report.threadsPerMultiprocessor = number(hipDeviceAttributeMaxThreadsPerMultiProcessor);
  report.cooperativeLaunch = number(hipDeviceAttributeCooperativeLaunch) != 0;
  report.largestBlock = {length(hipDeviceAttributeMaxBlockDimX),
                         length(hipDeviceAttributeMaxBlockDimY),
                         length(hipDeviceAttributeMaxBlockDimZ)};
  report.largestGrid = {length(hipDeviceAttributeMaxGridDimX),
                        length(hipDeviceAttributeMaxGridDimY),
                        length(hipDeviceAttributeMaxGridDimZ)};
#if HIPGAUGE_DETAIL_NVIDIA
  char name[256] = {};
  checkHip(hipDeviceGetName(name, sizeof name - 1, ordinal), "hipDeviceGetName");
  report.name = name;
  report.targetId = "sm_" + std::to_string(number(hipDeviceAttributeComputeCapabilityMajor) * 10 +
                                           number(hipDeviceAttributeComputeCapabilityMinor));
  int optIn = 0;
  checkHip(hipCUResultTohipError(cuDeviceGetAttribute(
               &optIn, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, ordinal)),
           "cuDeviceGetAttribute");
  report.sharedBytesPerBlock = static_cast<std::size_t>(optIn);
#else
  hipDeviceProp_t properties{};
  checkHip(hipGetDeviceProperties(&properties, ordinal), "hipGetDeviceProperties");
  report.targetId = properties.gcnArchName;
  // Without libdrm's list of products, the name is empty.
  report.name = properties.name[0] != '\0' ? properties.name : report.targetId;
  report.sharedBytesPerBlock = properties.sharedMemPerBlock;
#endif
  return report;
}

/// Whether HIP's multiprocessors are WGPs. The variable is read as HIP reads it.
inline bool countsWgps(const Target& target) {
  const char* mode = std::getenv("GPU_ENABLE_WGP_MODE");
  return target.row().hardware.family == Family::rdna &&
         (mode == nullptr || std::strcmp(mode, "true") == 0 || std::strtol(mode, nullptr, 10) != 0);
}

/// For a GPU that the tables lack: one of HIP's multiprocessors, with the limits that HIP states.
/// It serves to choose a launch. Occupancy comes from the runtime.
inline Target standInTarget(const DeviceReport& report) {
  Hardware guess = onNvidia                ? hardware::hopper
                   : report.waveSize == 64 ? hardware::cdna2
                                           : hardware::gfx125x;
  guess.wavesPerSimd = greater(
      greater(report.threadsPerMultiprocessor, maxBlockThreads) / greater(report.waveSize, 32) / 4,
      1);
  guess.sharedKibPerBlock = static_cast<int>(report.sharedBytesPerBlock / 1024);
  guess.sharedKib = guess.sharedKibPerBlock + guess.sharedReserve / 1024;
  guess.sharedGranule = 128;
  guess.rival = {};
  guess.provisional = false;
  return Target(TargetRow{processorOf(report.targetId), guess});
}

/// All that is known of a GPU. It is never copied, because `spec` points into it.
struct DeviceFacts : DeviceReport {
  DeviceFacts(int number, int devices, const DeviceReport& report)
      : DeviceReport(report),
        ordinal(number),
        hasSiblings(devices > 1),
        inTables(findTarget(targetId).has_value()),
        spec{name, findTarget(targetId).value_or(standInTarget(*this)), multiprocessors},
        unmasked(spec) {
    if (countsWgps(spec.target)) spec.computeUnits *= 2;
    unmasked = spec;
    if (!onNvidia) heedHsaVariables();
  }
  DeviceFacts(const DeviceFacts&) = delete;
  DeviceFacts& operator=(const DeviceFacts&) = delete;

  int ordinal;
  bool hasSiblings;
  bool inTables;
  DeviceSpec spec;
  DeviceSpec unmasked;  ///< With the CUs that `HSA_CU_MASK` takes away.
  CuMask hsaMask;

 private:
  [[gnu::cold]] void heedHsaVariables() {
    TargetRow row = spec.target.row();
    row.overridden = targetIsOverridden();
    // Of the GPUs that run one another's code, only these differ in what they hold.
    if (row.overridden && row.generic == "gfx11-generic") row.hardware = hardware::rdna3Small;
    hsaMask = hsaMaskOf(ordinal, unmasked);
    if (const int bits = hsaMask.count(); bits != 0 && bits < spec.computeUnits) {
      spec.computeUnits = hsaMask.usableOn(unmasked);
      row.overridden = true;
    }
    if (const int units = unitsUnderGlobalMask(spec.target);
        units != 0 && units < spec.computeUnits) {
      spec.computeUnits = units;
      row.overridden = true;
    }
    spec.target = Target(row);
  }
};

}  // namespace hipgauge::detail

HIPGAUGE_DETAIL_END_SELDOM_RUN
