#pragma once

#include <hipgauge/runtime/detail/adaptive/call.hpp>
#include <hipgauge/storage/detail/tuning_cache.hpp>
#include <hipgauge/tuning/detail/tuning_keys.hpp>
#include <hipgauge/tuning/tuning_types.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace hipgauge::detail {

/// Keeps the winners of adaptive launches in a tuning cache, under the keys that `Tuner` uses.
class CacheStore final : public AdaptiveStore {
 public:
  void open(const TuningOptions& options) {
    const std::lock_guard<std::mutex> lock(mutex_);
    cache_.reset();
    if (!options.cachePath.empty()) {
      cache_ = std::make_shared<TuningCache>(options.cachePath, options.onWarning);
    }
  }

  bool find(const AdaptiveCall& call, Option& winner) override {
    const std::shared_ptr<TuningCache> cache = current();
    const std::optional<TuningKey> key = cache ? keyOf(call) : std::nullopt;
    const std::optional<TuningEntry> entry = key ? cache->find(*key) : std::nullopt;
    if (!entry) return false;
    winner = {entry->block, entry->maxBlocks};
    for (const VariantReport& report : call.ranking()) {
      winner.variant = report.variant;
      if (report.name == entry->variant) return true;
    }
    return call.work != nullptr;
  }

  void keep(const AdaptiveCall& call, const Option& winner) override {
    const std::shared_ptr<TuningCache> cache = current();
    const std::optional<TuningKey> key = cache ? keyOf(call) : std::nullopt;
    if (!key) return;
    const Option plain = winner.block.x != 0 ? winner : call.optionOf(call.launchOf(winner));
    cache->store(*key, {plain.block, plain.maxBlocks, call.nameOf(winner.variant)});
  }

 private:
  std::shared_ptr<TuningCache> current() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return cache_;
  }

  /// None without a hash of the code: another process could not tell whether a result still holds.
  static std::optional<TuningKey> keyOf(const AdaptiveCall& call) {
    const auto kernelOf = [&call](std::size_t variant) -> const UntypedKernel& {
      return call.kernelOf(variant);
    };
    if (call.work != nullptr) {
      if (!kernelOf(0).codeHash()) return std::nullopt;
      return keyFor(kernelOf(0), *call.work);
    }
    const std::vector<VariantReport> ranking = call.ranking();
    for (const VariantReport& report : ranking) {
      if (!kernelOf(report.variant).codeHash()) return std::nullopt;
    }
    return keyFor(ranking, call.problemSize, kernelOf);
  }

  std::mutex mutex_;
  std::shared_ptr<TuningCache> cache_;
};

}  // namespace hipgauge::detail
