#pragma once

#include <cstddef>
#include <hipgauge/binary/demangle.hpp>
#include <string>
#include <string_view>

namespace hipgauge::detail {

/// Whether all of `text` matches `glob`, in which `*` is any run of characters and `?` any one.
[[nodiscard]] constexpr bool matchesGlob(std::string_view text, std::string_view glob) noexcept {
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

/// Whether a kernel's name, mangled or demangled, contains `pattern`. A pattern with `*` or `?`
/// also matches as a glob: against the whole mangled, demangled or plain name.
[[nodiscard]] inline bool matchesKernel(std::string_view name, std::string_view pattern) {
  const bool isGlob = pattern.find_first_of("*?") != std::string_view::npos;
  const auto matches = [&](std::string_view text) {
    return text.find(pattern) != std::string_view::npos || (isGlob && matchesGlob(text, pattern));
  };
  if (matches(name)) return true;
  if (!hasPrefix(name, "_Z")) return false;
  const std::string demangled = demangle(name);
  return matches(demangled) || ((isGlob || demangled == name) && matches(plainName(name)));
}

}  // namespace hipgauge::detail
