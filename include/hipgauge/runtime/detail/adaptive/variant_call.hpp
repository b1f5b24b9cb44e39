#pragma once

#include <cstdint>
#include <hipgauge/runtime/detail/adaptive/call.hpp>
#include <hipgauge/runtime/detail/launch_checks.hpp>
#include <hipgauge/runtime/detail/variant_set.hpp>
#include <string>
#include <utility>
#include <vector>

namespace hipgauge::detail {

/// An adaptive call of a dispatcher, whose options are its variants. Problems share a bucket only
/// if the same variants can run them, so a winner is correct for all of its bucket.
class VariantCall final : public AdaptiveCall {
 public:
  explicit VariantCall(const VariantSet& variants) : variants_(variants) {
    problemSize = variants.size;
    key.add(BucketKey::bucketOf(problemSize));
    for (std::size_t variant = 0; variant < variants.count; ++variant) {
      LaunchConfig config;
      if (!variants.configure(variant, config)) continue;
      const KernelState& kernel = stateOf(variants.kernelOf(variant));
      if (refusalOf(kernel, config) != Refusal::none) continue;
      if (first_ == nullptr) {
        first_ = &kernel;
        amount = greater<std::uint64_t>(problemSize != 0 ? problemSize : config.grid.volume(), 1);
      }
      const Dim3& grid = config.grid;
      key.add(reinterpret_cast<std::uintptr_t>(&kernel));
      key.add(variant << 32U |
              BucketKey::bucketsOf(grid.x, grid.y, grid.z, config.dynamicSharedBytes));
    }
  }

  /// A variant's kernel, to tell the device by. Throws if none can run.
  [[nodiscard]] const KernelState& anyKernel() const {
    return first_ != nullptr ? *first_ : stateAt(variants_.select().variant);
  }

  [[nodiscard]] const UntypedKernel& kernelOf(std::size_t variant) const override {
    return variants_.kernelOf(variant);
  }

  [[nodiscard]] const KernelState& stateAt(std::size_t variant) const override {
    return stateOf(kernelOf(variant));
  }

  [[nodiscard]] LaunchConfig launchOf(const Option& option) const override {
    LaunchConfig config{0, 0};
    variants_.configure(option.variant, config);
    return config;
  }

  [[nodiscard]] Option modelsPick() const override { return {0, 0, variants_.select().variant}; }

  /// All of them, since they are listed already.
  void list(const Option& pick, std::size_t /*most*/, std::vector<Candidate>& candidates,
            std::vector<Option>& options) const override {
    for (const VariantReport& report : ranking()) {
      candidates.push_back({kernelOf(report.variant).attributes(), report.config});
      options.push_back({0, 0, report.variant});
      // The pick is that of the bucket's first problem, which may have ranked them otherwise.
      if (report.variant != pick.variant) continue;
      std::swap(candidates.front(), candidates.back());
      std::swap(options.front(), options.back());
    }
  }

  [[nodiscard]] std::string nameOf(std::size_t variant) const override {
    return variants_.nameOf(variant);
  }

  [[nodiscard]] std::vector<VariantReport> ranking() const override {
    std::vector<VariantReport> ranking = variants_.rank();
    while (!ranking.empty() && !ranking.back().canRun()) ranking.pop_back();
    return ranking;
  }

 private:
  const VariantSet& variants_;
  const KernelState* first_ = nullptr;
};

}  // namespace hipgauge::detail
