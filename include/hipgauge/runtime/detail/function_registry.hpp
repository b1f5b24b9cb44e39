#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <hipgauge/error.hpp>
#include <hipgauge/runtime/detail/host_binary.hpp>
#include <hipgauge/runtime/detail/kernel_state.hpp>
#include <hipgauge/runtime/detail/native_function.hpp>
#include <hipgauge/runtime/detail/placement.hpp>
#include <hipgauge/runtime/untyped_kernel.hpp>
#include <mutex>
#include <string>

namespace hipgauge::detail {

/// The kernel of each `__global__` function on each device, made once for the process. Entries are
/// never freed, so a reader needs no lock, and a static's destructor may still launch.
class FunctionRegistry {
 public:
  [[nodiscard]] static const UntypedKernel& kernelAt(const void* address, int ordinal) {
    const Entry* entry = newest(address, ordinal);
    if (entry != nullptr &&
        (entry->inExecutable || entry->unloads.load(std::memory_order_acquire) == unloadCount())) {
      return entry->kernel;
    }
    return resolve(address, ordinal);
  }

 private:
  struct Entry {
    const void* address;
    int ordinal;
    bool inExecutable;
    /// When it was last known to be right. After a `dlclose`, another library may have the address.
    mutable std::atomic<unsigned long long> unloads;
    const Entry* older;
    UntypedKernel kernel;
  };

  static std::atomic<const Entry*>& chainOf(const void* address) noexcept {
    constexpr unsigned bits = 10;
    static std::atomic<const Entry*> chains[1U << bits];
    return chains[reinterpret_cast<std::uintptr_t>(address) * 0x9e3779b97f4a7c15 >> (64 - bits)];
  }

  static const Entry* newest(const void* address, int ordinal) noexcept {
    const Entry* entry = chainOf(address).load(std::memory_order_acquire);
    while (entry != nullptr && (entry->address != address || entry->ordinal != ordinal)) {
      entry = entry->older;
    }
    return entry;
  }

  /// HIP and the dynamic loader are called with no lock held, since a library's constructor, which
  /// runs under the loader's, may launch too.
  [[gnu::cold]] static const UntypedKernel& resolve(const void* address, int ordinal) {
    if (address == nullptr) {
      throw Error(ErrorCode::invalidArgument, "the __global__ function is null");
    }
    const Device device(ordinal);
    const DeviceScope scope(ordinal);
    const NativeFunction function{nullptr, address};
    const KernelAttributes stated = function.attributes();  // First: it fails on a plain function.
    const std::string name = function.name();
    const Placement placement = placementOf(address);
    const auto binary = HostBinary::at(placement, device.targetId());
    const UntypedKernel kernel(
        {function, device, name, stated, binary->entryFor(name, stated), binary});

    static std::mutex mutex;
    const std::lock_guard<std::mutex> lock(mutex);
    const Entry* entry = newest(address, ordinal);
    if (entry != nullptr && stateOf(entry->kernel).code == binary) {
      stateOf(entry->kernel).forgetOptIn();  // The same library may have been loaded again.
      entry->unloads.store(placement.unloads, std::memory_order_release);
    } else {
      std::atomic<const Entry*>& chain = chainOf(address);
      entry = new Entry{address,      ordinal, placement.isExecutable(), {placement.unloads},
                        chain.load(), kernel};
      chain.store(entry, std::memory_order_release);
    }
    return entry->kernel;
  }
};

}  // namespace hipgauge::detail
