#pragma once

#include <algorithm>
#include <cstdint>
#include <hipgauge/model/work.hpp>
#include <hipgauge/runtime/untyped_kernel.hpp>
#include <hipgauge/runtime/variant_report.hpp>
#include <hipgauge/storage/detail/tuning_cache.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What must be equal for one tuning to serve for another. Stored caches depend on these texts.
namespace hipgauge::detail {

/// "2^20" for every size from 2^19 + 1 to 2^20.
inline std::string sizeBucket(std::uint64_t size) {
  int power = 0;
  while (power < 64 && (std::uint64_t{1} << power) < size) ++power;
  return "2^" + std::to_string(power);
}

inline std::string sizeBuckets(std::uint64_t x, std::uint64_t y, std::uint64_t z) {
  return sizeBucket(x) + (y > 1 || z > 1 ? " x " + sizeBucket(y) : "") +
         (z > 1 ? " x " + sizeBucket(z) : "");
}

inline std::string hexadecimal(std::uint64_t value) {
  std::string text(16, '0');
  for (std::size_t at = text.size(); at-- > 0; value >>= 4U)
    text[at] = "0123456789abcdef"[value & 15U];
  return text;
}

/// FNV-1a: the same on every machine, unlike `std::hash`.
inline std::string digest(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return hexadecimal(hash);
}

/// Names a kernel's code. Without a hash it is an address, which means nothing to another process.
inline std::string codeText(const UntypedKernel& kernel) {
  if (const std::optional<std::uint64_t> hash = kernel.codeHash()) return hexadecimal(*hash);
  const void* address = kernel.hostFunction();
  if (address == nullptr) address = kernel.nativeHandle();
  return "@" + hexadecimal(reinterpret_cast<std::uintptr_t>(address));
}

inline std::string deviceText(Device device) {
  return device.name() + ", " + device.targetId() + ", " +
         std::to_string(device.spec().computeUnits) + " CUs";
}

/// The hints and the policy are left out: they only say where the search starts.
inline TuningKey keyFor(const UntypedKernel& kernel, const Work& work) {
  const WorkSpec& spec = workSpec(work);
  std::string text = spec.byRows ? sizeBucket(spec.x) + " rows of " + sizeBucket(spec.width)
                                 : sizeBuckets(spec.x, spec.y, spec.z) + " items";
  if (spec.mapping == Mapping::gridStride) text += ", gridStride";
  if (spec.mapping == Mapping::persistent) text += ", persistent";
  if (spec.multipleOf != 1) text += ", multipleOf " + std::to_string(spec.multipleOf);
  if (spec.powerOfTwo) text += ", powerOfTwo";
  if (spec.atMost < maxBlockThreads) text += ", atMost " + std::to_string(spec.atMost);
  if (spec.fraction < 1) {
    text += ", fraction " + std::to_string(static_cast<int>(spec.fraction * 1000)) + "/1000";
  }
  if (const int usable = usableMultiprocessors(kernel.device().spec(), spec); usable != 0) {
    text += ", multiprocessors " + std::to_string(usable);
  }
  // A function of the block size has no name, so its value at one valid block stands for it.
  const int threads =
      static_cast<int>(kernel.selectLaunch(work.policy(LaunchPolicy::hip)).block.volume());
  if (const std::size_t shared = work.dynamicSharedBytes(threads); shared != 0) {
    text += ", shared " + std::to_string(shared) + " at " + std::to_string(threads);
  }
  return {codeText(kernel), kernel.name(), deviceText(kernel.device()), text};
}

/// `runnable` is a ranking, whose order changes with the problem, so it is put in order of name.
template <class KernelOf>
TuningKey keyFor(std::vector<VariantReport> runnable, std::uint64_t size,
                 const KernelOf& kernelOf) {
  std::sort(runnable.begin(), runnable.end(),
            [](const VariantReport& a, const VariantReport& b) { return a.name < b.name; });
  std::string code;
  std::string grids;
  for (const VariantReport& report : runnable) {
    const UntypedKernel& kernel = kernelOf(report.variant);
    const Dim3& grid = report.config.grid;
    code += report.name + '\0' + kernel.name() + '\0' + codeText(kernel) + '\0';
    grids += sizeBuckets(grid.x, grid.y, grid.z) + sizeBucket(report.config.dynamicSharedBytes);
  }
  const UntypedKernel& first = kernelOf(runnable.front().variant);
  return {digest(code), first.name(), deviceText(first.device()),
          "variants, size " + sizeBucket(size) + ", grids " + digest(grids)};
}

}  // namespace hipgauge::detail
