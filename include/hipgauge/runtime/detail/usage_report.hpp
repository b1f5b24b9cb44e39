#pragma once

#include <cstdint>
#include <cstdio>
#include <hipgauge/detail/config.hpp>
#include <hipgauge/detail/launch_text.hpp>
#include <hipgauge/detail/printable.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/runtime/detail/kernel_state.hpp>
#include <hipgauge/runtime/detail/planning.hpp>
#include <mutex>
#include <optional>
#include <string>

HIPGAUGE_DETAIL_BEGIN_SELDOM_RUN

// What HIPGAUGE_PRINT_RESOURCE_USAGE prints.
namespace hipgauge::detail {

/// The kernel and its resources, on lines of their own.
inline std::string resourcesText(const KernelState& kernel) {
  const KernelAttributes& used = kernel.attributes;
  std::string text = "hipgauge: " + kernel.label() + " on device " + grouped(kernel.gpu.ordinal) +
                     ", " + printable(kernel.gpu.name) + " (" + kernel.gpu.targetId + ")\n";
  text += "  numRegs " + grouped(used.numRegs) + ", localSizeBytes " +
          grouped(used.localSizeBytes) +
          (used.dynamicStack.value_or(false) ? " and a dynamic stack" : "") +
          ", maxThreadsPerBlock " + grouped(used.maxThreadsPerBlock) + ", sharedSizeBytes " +
          grouped(used.sharedSizeBytes) + "\n";
  if (!kernel.info) return text;
  const auto figure = [](std::optional<int> value) { return value ? grouped(*value) : "unknown"; };
  return text + "  allocatedVgprs " + figure(used.allocatedVgprs) + ", numAgprs " +
         figure(used.numAgprs) + ", numSgprs " + figure(used.numSgprs) + ", vgprSpills " +
         figure(used.vgprSpills) + ", sgprSpills " + figure(used.sgprSpills) +
         (used.spillsAreLowerBound.value_or(false) ? " (lower bounds: it calls functions)\n"
                                                   : "\n");
}

/// Prints once for each function, however many `Kernel` objects are made from it.
inline void reportUsage(const KernelState& kernel, const LaunchConfig& config) {
  if (kernel.reported.exchange(true)) return;
  struct Seen {
    std::mutex mutex;
    std::string keys;
  };
  static Seen& seen = *new Seen;  // Never destroyed: a static's destructor may launch.
  const std::string resources = resourcesText(kernel);
  const std::string key = "\n" + std::to_string(hashBytes(resources + kernel.name)) + "\n";
  const std::lock_guard<std::mutex> lock(seen.mutex);
  if (seen.keys.find(key) != std::string::npos) return;
  seen.keys += key;
  const std::string text =
      resources + "  launch: " + configText(config) + "\n  occupancy: " +
      explainOccupancy(kernel, static_cast<std::int64_t>(config.block.volume()),
                       config.dynamicSharedBytes) +
      "\n";
  std::fputs(text.c_str(), stderr);
}

}  // namespace hipgauge::detail

HIPGAUGE_DETAIL_END_SELDOM_RUN
