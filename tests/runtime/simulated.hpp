// For tests that need particular simulated GPUs, and code compiled for them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fixtures.hpp"
#include "support/process.hpp"

namespace hipgauge::test {

/// The simulated GPU with this processor. HIP 5.2 knows fewer than HIP 6.
inline std::optional<Device> findGpu(std::string_view processor) {
  for (int ordinal = 0; ordinal < Device::count(); ++ordinal) {
    if (detail::processorOf(Device(ordinal).targetId()) == processor) return Device(ordinal);
  }
  return std::nullopt;
}

inline Device mi210() { return findGpu("gfx90a").value(); }

inline std::string llvmTool(const std::string& name) { return HIPGAUGE_LLVM_BIN "/" + name; }

/// Compiles kernels that need no headers to a bundle, in code object v4 unless `flags` say
/// otherwise.
inline std::string compileKernels(const std::string& source,
                                  const std::vector<std::string>& flags) {
  const TempDir folder;
  std::vector<std::string> command{HIPGAUGE_CLANG,
                                   "-x",
                                   "hip",
                                   "--cuda-device-only",
                                   "-O2",
                                   "-nogpulib",
                                   "-nogpuinc",
                                   "-mcode-object-version=4",
                                   folder.write("kernels.hip", source),
                                   "-o",
                                   folder / "out"};
  command.insert(command.end(), flags.begin(), flags.end());
  runOrThrow(command);
  return readFile(folder / "out");
}

inline Module loadImage(const std::string& image, Device gpu) {
  return Module::fromImage(image.data(), image.size(), gpu);
}

}  // namespace hipgauge::test
