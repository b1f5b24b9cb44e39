// The main job: load a code object, read a kernel's resources, compute its occupancy, choose a
// launch, and launch it. With no GPU, the same figures come from the file, for a named device.
//
//   saxpy [FILE [DEVICE]]
#include <cstdio>
#include <hipgauge/hipgauge.hpp>
#include <string>
#include <vector>

#include "../device_array.hpp"

namespace hg = hipgauge;

namespace {

constexpr int n = 1'000'003;

void printResources(const hg::KernelAttributes& a) {
  std::printf(
      "Resources: %d registers, %zu bytes of scratch, %zu of shared memory, "
      "at most %d threads per block\n",
      a.numRegs, a.localSizeBytes, a.sharedSizeBytes, a.maxThreadsPerBlock);
}

int runOnGpu(const std::string& file) {
  const hg::Device gpu = hg::Device::current();
  std::printf("Running on %s (%s).\n", gpu.name().c_str(), gpu.targetId().c_str());

  const auto module = hg::Module::fromFile(file);
  const auto saxpy = module.kernel<float, const float*, float*, int>("saxpy");
  const hg::Work work = hg::Work::items(n);
  const hg::LaunchConfig config = saxpy.selectLaunch(work);
  printResources(saxpy.attributes());
  std::printf("Occupancy: %s\n", saxpy.explain(config.block.x).c_str());
  std::printf("Launch:    %s\n", saxpy.explainLaunch(work).c_str());

  std::vector<float> values(n);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i);
  const DeviceArray<float> x(values);
  const DeviceArray<float> y(std::vector<float>(n, 1.0F));
  saxpy.launch(config, 2.0F, x.data(), y.data(), n);

  const std::vector<float> result = y.toHost();
  int wrong = 0;
  for (std::size_t i = 0; i < result.size(); ++i) wrong += result[i] != 2 * values[i] + 1 ? 1 : 0;
  std::printf("Result:    %d of %d values are correct\n", n - wrong, n);
  return wrong == 0 ? 0 : 1;
}

int reportFromFile(const std::string& file, const std::string& deviceName) {
  const auto device = hg::findDevice(deviceName);
  if (!device) {
    std::fprintf(stderr, "saxpy: unknown device '%s'; see `hipgauge devices`\n",
                 deviceName.c_str());
    return 2;
  }
  std::printf("Nothing is run. These figures are from the file, for an %s (%s).\n",
              std::string(device->name).c_str(), std::string(device->target.name()).c_str());

  const hg::KernelAttributes saxpy =
      hg::KernelTable::fromFile(file).at("saxpy", device->target.name()).attributes;
  const hg::Work work = hg::Work::items(n);
  const hg::LaunchConfig config = hg::selectLaunch(*device, saxpy, work);
  printResources(saxpy);
  std::printf("Occupancy: %s\n", hg::explain(*device, saxpy, config.block.x).c_str());
  std::printf("Launch:    %s\n", hg::explainLaunch(*device, saxpy, work).c_str());
  return 0;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string file = argc > 1 ? argv[1] : SAXPY_CODE_OBJECT;
  if (argc > 2) return reportFromFile(file, argv[2]);
  if (hg::Device::count() > 0) return runOnGpu(file);
  std::puts("HIP finds no GPU.");
  return reportFromFile(file, "MI250X");
} catch (const std::exception& error) {
  std::fprintf(stderr, "saxpy: %s\n", error.what());
  return 2;
}
