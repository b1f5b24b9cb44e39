#pragma once

// What Python may pass for a GPU, a kernel or a path.

#include <hipgauge/model.hpp>
#include <hipgauge/storage/kernel_usage.hpp>
#include <optional>
#include <string>

#include "casters.hpp"

namespace hipgauge::python {

/// A `DeviceSpec` that owns its text, and may be no more than a target.
struct Device {
  std::string name;
  std::string target;
  std::optional<int> computeUnits;

  [[nodiscard]] Target asTarget() const;

  /// Throws unless the number of CUs is known. The result views `name`.
  [[nodiscard]] DeviceSpec asSpec() const;
};

/// The device or the target that `name` means. Throws, with the nearest names, if there is none.
Device namedDevice(const std::string& name);

inline int anyObject(PyObject* /*object*/) noexcept { return 1; }

// These carry a type for the stubs. The functions below convert them, and explain a refusal.
// NOLINTBEGIN(readability-identifier-naming)
struct DeviceLike : nb::object {
  NB_OBJECT_DEFAULT(DeviceLike, object, "str | Device", anyObject)
};
struct KernelLike : nb::object {
  NB_OBJECT_DEFAULT(KernelLike, object, "Kernel | KernelAttributes | hipgauge._types.TritonKernel",
                    anyObject)
};
struct PathLike : nb::object {
  NB_OBJECT_DEFAULT(PathLike, object, "str | os.PathLike[str]", anyObject)
};
// NOLINTEND(readability-identifier-naming)

Device deviceOf(nb::handle device);

/// Throws if the kernel was built for a target that `device` cannot run.
KernelAttributes attributesOf(nb::handle kernel, const Device& device);

/// A `Kernel`, or one that Triton has compiled.
KernelUsage kernelOf(nb::handle kernel);

/// The kernel in Triton's binary, with the shared memory and the block that Triton launches.
KernelUsage fromTriton(nb::handle compiled);

std::string pathOf(nb::handle path);

/// Reads the bytes of any buffer, without the GIL.
KernelTable readBuffer(nb::handle buffer, const ReadOptions& options, const std::string& name);

}  // namespace hipgauge::python
