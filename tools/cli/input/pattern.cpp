#include "input/pattern.hpp"

#include <cstddef>
#include <hipgauge/binary/demangle.hpp>
#include <hipgauge/binary/detail/bytes.hpp>
#include <string>

namespace hipgauge::cli {

bool matchesGlob(std::string_view text, std::string_view glob) noexcept {
  constexpr auto none = std::string_view::npos;
  std::size_t star = none;  // Only the last star ever needs to take more.
  std::size_t resume = 0;
  std::size_t g = 0;
  for (std::size_t t = 0; t < text.size();) {
    if (g < glob.size() && glob[g] == '*') {
      star = g++;
      resume = t;
    } else if (g < glob.size() && (glob[g] == '?' || glob[g] == text[t])) {
      ++g;
      ++t;
    } else if (star != none) {
      g = star + 1;
      t = ++resume;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', g) == none;
}

bool isGlob(std::string_view pattern) noexcept {
  return pattern.find_first_of("*?") != std::string_view::npos;
}

bool matchesKernel(std::string_view name, std::string_view pattern) {
  const bool glob = isGlob(pattern);
  const auto matches = [&](std::string_view text) {
    return text.find(pattern) != std::string_view::npos || (glob && matchesGlob(text, pattern));
  };
  if (matches(name)) return true;
  if (!detail::hasPrefix(name, "_Z")) return false;
  const std::string demangled = demangle(name);
  return matches(demangled) || ((glob || demangled == name) && matches(detail::plainName(name)));
}

}  // namespace hipgauge::cli
