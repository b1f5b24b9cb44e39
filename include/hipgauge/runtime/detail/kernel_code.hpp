#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace hipgauge::detail {

/// A hash to tell builds apart, not to resist forgery. Tuning caches store it, so it never changes.
inline std::uint64_t hashBytes(std::string_view bytes, std::uint64_t seed = 0) noexcept {
  const auto mix = [](std::uint64_t value) {
    value *= 0x9e3779b97f4a7c15;
    value ^= value >> 32U;
    value *= 0xd6e8feb86659fd93;
    return value ^ (value >> 32U);
  };
  std::uint64_t hash = mix(seed + bytes.size() + 1);
  for (std::size_t at = 0; at < bytes.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, bytes.size() - at < 8 ? bytes.size() - at : 8);
    hash = mix(hash ^ word) + at;
  }
  return hash;
}

/// The code that a kernel comes from. Its kernels share it, and so keep it alive.
class KernelCode {
 public:
  KernelCode() = default;
  KernelCode(const KernelCode&) = delete;
  KernelCode& operator=(const KernelCode&) = delete;
  virtual ~KernelCode() = default;

  /// Worked out on the first call, which few programs make.
  [[nodiscard]] std::optional<std::uint64_t> hash() const {
    std::uint64_t value = hash_.load(std::memory_order_relaxed);
    if (value == 0) hash_.store(value = computeHash(), std::memory_order_relaxed);
    if (value == 0) return std::nullopt;
    return value;
  }

 private:
  /// 0 if there is no code to hash.
  [[nodiscard]] virtual std::uint64_t computeHash() const = 0;

  mutable std::atomic<std::uint64_t> hash_{0};
};

}  // namespace hipgauge::detail
