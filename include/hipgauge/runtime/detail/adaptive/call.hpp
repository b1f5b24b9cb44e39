#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <hipgauge/model/work.hpp>
#include <hipgauge/runtime/variant_report.hpp>
#include <hipgauge/search.hpp>
#include <string>
#include <vector>

namespace hipgauge {
class UntypedKernel;
}  // namespace hipgauge

namespace hipgauge::detail {

class KernelState;

/// A launch in a form that serves every size in a bucket. As it starts out, it is the model's pick
/// for the size at hand.
struct Option {
  Dim3 block = 0;
  std::uint64_t maxBlocks = 0;  ///< 0: as many as a thread per item takes.
  std::size_t variant = 0;
};

/// Digests what must be equal for two calls to learn from each other.
class BucketKey {
 public:
  void add(std::uint64_t value) noexcept {
    hash_ = (hash_ ^ hash_ >> 29U ^ value) * 0x9e3779b97f4a7c15;
  }

  /// Sizes from 2^(k-1) + 1 to 2^k give k, as in the tuning cache.
  static std::uint64_t bucketOf(std::uint64_t size) noexcept {
    return size <= 1 ? 0 : static_cast<std::uint64_t>(64 - __builtin_clzll(size - 1));
  }

  static std::uint64_t bucketsOf(std::uint64_t a, std::uint64_t b, std::uint64_t c,
                                 std::uint64_t d) noexcept {
    return bucketOf(a) | bucketOf(b) << 8U | bucketOf(c) << 16U | bucketOf(d) << 24U;
  }

  [[nodiscard]] std::uint64_t value() const noexcept { return hash_; }

 private:
  std::uint64_t hash_ = 1;
};

/// One adaptive call, of a kernel or of a dispatcher: its size, and the ways to launch it.
class AdaptiveCall {
 public:
  AdaptiveCall() = default;
  AdaptiveCall(const AdaptiveCall&) = delete;
  AdaptiveCall& operator=(const AdaptiveCall&) = delete;

  [[nodiscard]] virtual const UntypedKernel& kernelOf(std::size_t variant) const = 0;
  [[nodiscard]] virtual const KernelState& stateAt(std::size_t variant) const = 0;
  /// The launch for this size. It is not `ok()` if the option does not suit it. If the model has
  /// no pick, that throws.
  [[nodiscard]] virtual LaunchConfig launchOf(const Option& option) const = 0;
  [[nodiscard]] virtual Option modelsPick() const = 0;
  [[nodiscard]] virtual Option optionOf(const LaunchConfig& config) const { return {config.block}; }
  /// About `most` launches worth timing, `pick` first, each in both forms.
  virtual void list(const Option& pick, std::size_t most, std::vector<Candidate>& candidates,
                    std::vector<Option>& options) const = 0;
  /// The variant's name; empty for a single kernel.
  [[nodiscard]] virtual std::string nameOf(std::size_t /*variant*/) const { return {}; }
  /// A dispatcher's variants that can run, best first.
  [[nodiscard]] virtual std::vector<VariantReport> ranking() const { return {}; }

  BucketKey key;
  std::uint64_t amount = 1;       ///< Times within a bucket are taken to grow in step with this.
  const Work* work = nullptr;     ///< Null for a dispatcher.
  std::uint64_t problemSize = 0;  ///< A dispatcher's, if it was given.

 protected:
  ~AdaptiveCall() = default;
};

/// Keeps winners between runs. <hipgauge/tuning.hpp> has the one that uses a tuning cache.
class AdaptiveStore {
 public:
  AdaptiveStore() = default;
  AdaptiveStore(const AdaptiveStore&) = delete;
  AdaptiveStore& operator=(const AdaptiveStore&) = delete;

  /// Whether it knows the winner of this call's bucket.
  virtual bool find(const AdaptiveCall& call, Option& winner) = 0;
  virtual void keep(const AdaptiveCall& call, const Option& winner) = 0;

  /// The process's, or null.
  static std::atomic<AdaptiveStore*>& current() noexcept {
    static std::atomic<AdaptiveStore*> store{nullptr};
    return store;
  }

 protected:
  ~AdaptiveStore() = default;
};

}  // namespace hipgauge::detail
