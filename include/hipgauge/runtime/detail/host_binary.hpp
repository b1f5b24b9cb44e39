#pragma once

#include <link.h>

#include <cstddef>
#include <cstdint>
#include <hipgauge/binary/detail/containers/scan.hpp>
#include <hipgauge/binary/detail/mapped_file.hpp>
#include <hipgauge/binary/detail/target_id.hpp>
#include <hipgauge/binary/kernel_table.hpp>
#include <hipgauge/error.hpp>
#include <hipgauge/runtime/detail/device_facts.hpp>
#include <hipgauge/runtime/detail/kernel_code.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

// From a __global__ function to the code object in the executable or library that defines it.
namespace hipgauge::detail {

/// Where the dynamic loader found an executable or a library, and where it put it.
struct Placement {
  std::string path;
  std::uintptr_t base = 0;
  unsigned long long unloads = 0;  ///< Of any library, after which the same place may hold another.
};

/// Like `dladdr`, which would search every symbol, and would call the executable by `argv[0]`.
inline Placement placementOf(const void* function) {
  struct Search {
    std::uintptr_t address;
    const char* path;
    Placement found;
  } search{reinterpret_cast<std::uintptr_t>(function), "", {}};
  const auto visit = [](dl_phdr_info* binary, std::size_t /*size*/, void* data) {
    Search& wanted = *static_cast<Search*>(data);
    for (int i = 0; i < binary->dlpi_phnum; ++i) {
      const auto& segment = binary->dlpi_phdr[i];
      if (segment.p_type == PT_LOAD &&
          wanted.address - binary->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
        wanted.path = binary->dlpi_name[0] != '\0' ? binary->dlpi_name : "/proc/self/exe";
        wanted.found.base = binary->dlpi_addr;
        wanted.found.unloads = binary->dlpi_subs;
        return 1;
      }
    }
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  search.found.path = search.path;
  return search.found;
}

/// The GPU code of one executable or library, for one target.
class HostBinary final : public KernelCode {
 public:
  /// Never fails: what cannot be read is not known.
  HostBinary(Placement placement, const std::string& targetId)
      : placement_(std::move(placement)), targetId_(targetId) {
    try {
      file_.emplace(placement_.path);
      if (!onNvidia) table_ = KernelTable::fromFile(placement_.path, {targetId, 1});
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): occupancy is then an upper bound
    }
  }

  /// The binary that holds `function`. Each is read once.
  [[nodiscard]] static std::shared_ptr<const HostBinary> holding(const void* function,
                                                                 const std::string& targetId) {
    struct Known {
      std::mutex mutex;
      std::vector<std::shared_ptr<const HostBinary>> binaries;
    };
    static Known& known = *new Known;  // Never destroyed: a static's destructor may ask.
    Placement placement = placementOf(function);
    const std::lock_guard<std::mutex> lock(known.mutex);
    for (std::shared_ptr<const HostBinary>& binary : known.binaries) {
      const Placement& other = binary->placement_;
      if (other.path != placement.path || binary->targetId_ != targetId) continue;
      const bool isExecutable = placement.path == "/proc/self/exe";
      if (other.base != placement.base || (other.unloads != placement.unloads && !isExecutable)) {
        binary = std::make_shared<const HostBinary>(std::move(placement), targetId);
      }
      return binary;
    }
    return known.binaries.emplace_back(
        std::make_shared<const HostBinary>(std::move(placement), targetId));
  }

  /// The entry for the kernel that HIP has loaded, with the figures `stated`. None if the file has
  /// changed since, or if several entries could be it and they allocate differently.
  [[nodiscard]] std::optional<KernelInfo> entryFor(const std::string& name,
                                                   const KernelAttributes& stated) const {
    if (!table_) return std::nullopt;
    const TargetId gpu = parseTargetId(targetId_).value_or(TargetId{});
    std::optional<KernelInfo> best;
    int bestFit = 0;
    bool ambiguous = false;
    for (const KernelInfo& entry : table_->find(name)) {
      const int fit = targetFit(parseTargetId(entry.target).value_or(TargetId{}), gpu);
      if (entry.name != name || !agrees(entry.attributes, stated) || fit < bestFit) continue;
      ambiguous = best && fit == bestFit && (ambiguous || !allocateAlike(*best, entry));
      best = entry;
      bestFit = fit;
    }
    return ambiguous ? std::nullopt : best;
  }

 private:
  /// Not scratch, to which some runtimes add a dynamic stack.
  static bool agrees(const KernelAttributes& a, const KernelAttributes& b) noexcept {
    return a.numRegs == b.numRegs && a.sharedSizeBytes == b.sharedSizeBytes &&
           a.maxThreadsPerBlock == b.maxThreadsPerBlock;
  }

  static bool allocateAlike(const KernelInfo& one, const KernelInfo& other) noexcept {
    const KernelAttributes& a = one.attributes;
    const KernelAttributes& b = other.attributes;
    return a.allocatedVgprs == b.allocatedVgprs && a.allocatedSgprs == b.allocatedSgprs &&
           a.waveSize == b.waveSize && a.wgpMode == b.wgpMode && a.requiredBlock == b.requiredBlock;
  }

  /// Of all the binary's GPU code, and none of its host code.
  [[nodiscard]] std::uint64_t computeHash() const override {
    std::uint64_t hash = 0;
    try {
      if (!file_) return 0;
      for (const Part& part : Scanner::scan(file_->bytes()))
        hash = hashBytes(part.bytes.text(), hash);
    } catch (const Error&) {
      return 0;
    }
    return hash;
  }

  Placement placement_;
  std::string targetId_;
  std::optional<MappedFile> file_;  // Kept, so that a rebuild meanwhile does not change the hash.
  std::optional<KernelTable> table_;
};

}  // namespace hipgauge::detail
