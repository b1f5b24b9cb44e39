#pragma once

#include <hipgauge/detail/config.hpp>
#include <hipgauge/detail/occupancy_text.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/model.hpp>
#include <string>

HIPGAUGE_DETAIL_BEGIN_SELDOM_RUN

// Launch choices as phrases.
namespace hipgauge::detail {

/// "256", or "32 x 8".
inline std::string extentText(const Dim3& extent) {
  std::string text = grouped(extent.x);
  if (extent.y != 1 || extent.z != 1) text += " x " + grouped(extent.y);
  if (extent.z != 1) text += " x " + grouped(extent.z);
  return text;
}

inline const char* reasonText(LaunchReason reason) {
  switch (reason) {
    case LaunchReason::given: return "as given";
    case LaunchReason::noItems: return "there are no items";
    case LaunchReason::spread: return "a small problem, spread over the device";
    case LaunchReason::threadPerItem:
      return "a thread per item, in blocks that keep occupancy high";
    case LaunchReason::fewWaves:
      return "whole rounds of blocks, with several items for each thread";
    case LaunchReason::resident: return "every block is resident at once";
    case LaunchReason::costlyBlocks: return "few large blocks, because each has a fixed cost";
    case LaunchReason::uneven: return "many small blocks, because items take uneven time";
    case LaunchReason::constrained: return "the largest block that the constraints leave";
    case LaunchReason::hipPolicy: return "the block that HIP suggests";
    case LaunchReason::highestOccupancy: return "the smallest block at the highest occupancy";
    case LaunchReason::tuned: return "the fastest of those timed";
    case LaunchReason::trial: return "on trial, in an adaptive launch";
    case LaunchReason::invalidWork:
      return "the work has a negative count, a constraint or CU mask of zero, or a fraction "
             "outside (0, 1]";
    case LaunchReason::noBlockAllowed: return "no block size meets the constraints";
    case LaunchReason::doesNotFit: return "even the smallest allowed block does not fit";
    case LaunchReason::gridTooLarge:
      return "a thread per item is more than a grid can hold; use a grid-stride loop";
    case LaunchReason::rows: return "each row gets a block whose size suits the width";
    case LaunchReason::partialCluster:
      return "the kernel runs in clusters, and the rows or the resident blocks are not whole ones";
  }
  return "";
}

/// "528 blocks of 256 threads, 1,024 bytes of dynamic shared memory".
inline std::string configText(const LaunchConfig& config) {
  std::string text = extentText(config.grid) + (config.grid.volume() == 1 ? " block" : " blocks") +
                     " of " + extentText(config.block) +
                     (config.block.volume() == 1 ? " thread" : " threads");
  if (config.dynamicSharedBytes == 0) return text;
  return text + ", " + counted(config.dynamicSharedBytes, "byte") + " of dynamic shared memory";
}

/// Why `selectLaunch()` found no launch, with the limit and the value.
inline std::string noLaunchText(const DeviceSpec& device, const KernelAttributes& kernel,
                                const Work& work, LaunchReason reason) {
  std::string text = reasonText(reason);
  if (reason == LaunchReason::invalidWork) return text;
  const OccupancyModel model(device.target, kernel);
  const LaunchSpace space(device, kernel, model, work);
  const WorkSpec& spec = space.work();
  if (reason == LaunchReason::gridTooLarge) {
    if (spec.byRows) text = "a block per row is more than a grid can hold; stride over the rows";
    return text + " (" + counted(space.items(), spec.byRows ? "row" : "item") + "; " +
           (device.target.vendor() == Vendor::amd ? "the limits are 4,294,967,295 threads in x"
                                                  : "the limits are 2,147,483,647 blocks in x") +
           " and 65,535 blocks in y and z)";
  }
  for (int threads = 1; threads <= space.largest(); ++threads) {
    if (space.allows(threads)) {
      return text + ": " +
             misfitText(device.target, kernel, threads, work.dynamicSharedBytes(threads));
    }
  }
  text += ": at most " + counted(space.largest(), "thread");
  if (spec.multipleOf != 1) text += ", a multiple of " + grouped(spec.multipleOf);
  if (spec.powerOfTwo) text += ", a power of two";
  if (space.requiredThreads() != 0) text += ", and exactly " + grouped(space.requiredThreads());
  return text;
}

}  // namespace hipgauge::detail

HIPGAUGE_DETAIL_END_SELDOM_RUN
