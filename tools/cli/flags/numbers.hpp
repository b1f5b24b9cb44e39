#pragma once

#include <cstdint>
#include <hipgauge/model/dim3.hpp>
#include <optional>
#include <string_view>

namespace hipgauge::cli {

/// A whole number as people type it: 1000000, 1,000,000, 1_000_000, 1e6 or 2^20. Always decimal.
std::optional<std::uint64_t> parseCount(std::string_view text);

/// A count of bytes, or of KiB or MiB with a suffix such as K, KB or KiB.
std::optional<std::uint64_t> parseBytes(std::string_view text);

/// One to three counts, none of them 0, joined by `x`: 256, 16x16 or 8x8x4.
std::optional<Dim3> parseExtent(std::string_view text);

}  // namespace hipgauge::cli
