#pragma once

#include <cstdint>
#include <hipgauge/binary/detail/amdgpu/linked_code.hpp>
#include <hipgauge/binary/detail/mapped_file.hpp>
#include <hipgauge/binary/detail/target_id.hpp>
#include <hipgauge/detail/config.hpp>
#include <hipgauge/error.hpp>
#include <hipgauge/runtime/detail/hip.hpp>
#include <hipgauge/runtime/detail/kernel_code.hpp>
#include <hipgauge/runtime/detail/placement.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

HIPGAUGE_DETAIL_BEGIN_SELDOM_RUN

// From a __global__ function to the code object in the executable or library that defines it.
namespace hipgauge::detail {

/// The GPU code of one executable or library, for one target.
class HostBinary final : public KernelCode {
 public:
  /// Never fails: what cannot be read is not known.
  HostBinary(const Placement& placement, const LoadedFile& source, const std::string& targetId)
      : base_(placement.base), unloads_(placement.unloads), source_(source), targetId_(targetId) {
    if (source_.path.empty()) return;
    try {
      file_.emplace(source_.path);
      if (!onNvidia) kernels_ = readLinkedKernels(file_->bytes(), source_.path, targetId);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): occupancy is then an upper bound
    }
  }

  /// The binary that is loaded there. Each is read once, and again only if another takes its place.
  [[nodiscard]] static std::shared_ptr<const HostBinary> at(const Placement& placement,
                                                            const std::string& targetId) {
    struct Known {
      std::mutex mutex;
      std::vector<std::shared_ptr<const HostBinary>> binaries;
    };
    static Known& known = *new Known;  // Never destroyed: a static's destructor may ask.
    const std::lock_guard<std::mutex> lock(known.mutex);
    for (std::shared_ptr<const HostBinary>& binary : known.binaries) {
      if (binary->base_ != placement.base || binary->targetId_ != targetId) continue;
      if (binary->unloads_ == placement.unloads) return binary;
      const LoadedFile source = loadedFileOf(placement);
      // An inode that we do not hold may have gone to a new file.
      if (binary->file_ && source == binary->source_) {
        binary->unloads_ = placement.unloads;
      } else {
        binary = std::make_shared<const HostBinary>(placement, source, targetId);
      }
      return binary;
    }
    const LoadedFile source = loadedFileOf(placement);
    return known.binaries.emplace_back(
        std::make_shared<const HostBinary>(placement, source, targetId));
  }

  /// The entry for the kernel that HIP has loaded, with the figures `stated`. None if the file has
  /// changed since, or if several entries could be it and they allocate differently.
  [[nodiscard]] std::optional<KernelInfo> entryFor(const std::string& name,
                                                   const KernelAttributes& stated) const {
    const TargetId gpu = parseTargetId(targetId_).value_or(TargetId{});
    std::optional<KernelInfo> best;
    int bestFit = 0;
    bool ambiguous = false;
    for (const KernelInfo& entry : kernels_) {
      if (entry.name != name) continue;
      const int fit = targetFit(parseTargetId(entry.target).value_or(TargetId{}), gpu);
      if (!agrees(entry.attributes, stated) || fit < bestFit) continue;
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
      forEachLinkedPart(file_->bytes(), source_.path, targetId_,
                        [&](const Part& part) { hash = hashBytes(part.bytes.text(), hash); });
    } catch (const Error&) {
      return 0;
    }
    return hash;
  }

  std::uintptr_t base_;
  mutable unsigned long long unloads_;  // Under the lock of `at()`.
  LoadedFile source_;
  std::string targetId_;
  std::optional<MappedFile> file_;  // Kept, so that a rebuild meanwhile does not change the hash.
  std::vector<KernelInfo> kernels_;
};

}  // namespace hipgauge::detail

HIPGAUGE_DETAIL_END_SELDOM_RUN
