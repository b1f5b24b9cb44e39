#include "flags/numbers.hpp"

#include <charconv>
#include <hipgauge/model/detail/names.hpp>
#include <string>

namespace hipgauge::cli {
namespace {

/// Separators count only between groups of three digits, so that "1,5" is refused, not misread.
std::optional<std::uint64_t> parseDigits(std::string_view text) {
  std::string digits;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool separator = text[i] == ',' || text[i] == '_' || text[i] == '\'';
    if (!separator || i == 0 || (text.size() - i) % 4 != 0) digits += text[i];
  }
  std::uint64_t value = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, value);
  if (error != std::errc() || end != last) return std::nullopt;
  return value;
}

std::optional<std::uint64_t> timesPower(std::optional<std::uint64_t> factor,
                                        std::optional<std::uint64_t> base,
                                        std::optional<std::uint64_t> exponent) {
  if (!factor || !base || !exponent || *exponent > 64) return std::nullopt;
  std::uint64_t value = *factor;
  for (std::uint64_t i = 0; i < *exponent; ++i) {
    if (__builtin_mul_overflow(value, *base, &value)) return std::nullopt;
  }
  return value;
}

}  // namespace

std::optional<std::uint64_t> parseCount(std::string_view text) {
  const std::size_t mark = text.find_first_of("eE^");
  if (mark == std::string_view::npos) return parseDigits(text);
  const std::optional<std::uint64_t> left = parseDigits(text.substr(0, mark));
  const std::optional<std::uint64_t> right = parseDigits(text.substr(mark + 1));
  return text[mark] == '^' ? timesPower(1, left, right) : timesPower(left, 10, right);
}

std::optional<std::uint64_t> parseBytes(std::string_view text) {
  const std::size_t end = text.find_last_of("0123456789") + 1;
  std::string suffix;
  for (const char c : text.substr(end)) {
    if (c != ' ') suffix += detail::lowerCase(c);
  }
  const std::optional<std::uint64_t> count = parseCount(text.substr(0, end));
  if (suffix.empty() || suffix == "b") return count;
  if (suffix == "k" || suffix == "kb" || suffix == "kib") return timesPower(count, 1024, 1);
  if (suffix == "m" || suffix == "mb" || suffix == "mib") return timesPower(count, 1024, 2);
  return std::nullopt;
}

std::optional<Dim3> parseExtent(std::string_view text) {
  Dim3 extent;
  for (std::uint32_t* side : {&extent.x, &extent.y, &extent.z}) {
    const std::size_t cross = text.find_first_of("xX");
    const std::uint64_t count = parseCount(text.substr(0, cross)).value_or(0);
    if (count == 0 || count > UINT32_MAX) break;
    *side = static_cast<std::uint32_t>(count);
    if (cross == std::string_view::npos) return extent;
    text.remove_prefix(cross + 1);
  }
  return std::nullopt;
}

}  // namespace hipgauge::cli
