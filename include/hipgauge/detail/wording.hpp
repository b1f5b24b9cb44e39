#pragma once

#include <cstddef>
#include <hipgauge/detail/config.hpp>
#include <string>
#include <string_view>
#include <vector>

HIPGAUGE_DETAIL_BEGIN_SELDOM_RUN

// Small pieces of English for messages.
namespace hipgauge::detail {

/// "2,560".
template <class Integer>
std::string grouped(Integer value) {
  std::string text = std::to_string(value);
  const std::size_t sign = text[0] == '-' ? 1 : 0;
  for (std::size_t at = text.size(); at > sign + 3;) text.insert(at -= 3, 1, ',');
  return text;
}

/// "1 block", "2 blocks".
template <class Integer>
std::string counted(Integer count, std::string_view noun) {
  return grouped(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

/// "a", "a and b", "a, b and c".
inline std::string listed(const std::vector<std::string>& items,
                          std::string_view lastJoin = " and ") {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 == items.size() ? lastJoin : ", ";
    text += items[i];
  }
  return text;
}

}  // namespace hipgauge::detail

HIPGAUGE_DETAIL_END_SELDOM_RUN
