#pragma once

#include <cstddef>
#include <hipgauge/binary/demangle.hpp>
#include <hipgauge/binary/detail/bytes.hpp>
#include <hipgauge/detail/nearest.hpp>
#include <hipgauge/detail/printable.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/error.hpp>
#include <string>
#include <string_view>
#include <vector>

// Finding the kernel that a person means by a name.
namespace hipgauge::detail {

inline std::string withoutSpaces(std::string_view text) {
  std::string kept;
  for (const char c : text) {
    if (c != ' ') kept += c;
  }
  return kept;
}

/// How closely `typed`, which has no spaces, names `symbol`: 3 in full or up to the parameters,
/// 2 with namespaces left out, 1 with template arguments left out, and otherwise 0.
inline int closeness(const std::string& typed, const std::string& symbol) {
  const std::string plain = withoutSpaces(plainName(symbol));
  if (typed == plain) return 3;
  if (hasSuffix(typed, ")")) {
    const std::string full = withoutSpaces(demangle(symbol));
    return full == typed || full == "void" + typed ? 3 : 0;
  }
  const auto inSomeNamespace = [&](std::string_view name) { return hasSuffix(name, "::" + typed); };
  if (inSomeNamespace(plain)) return 2;
  const std::string_view bare = std::string_view(plain).substr(0, plain.find('<'));
  return bare == typed || inSomeNamespace(bare) ? 1 : 0;
}

/// The indices of the symbols that `name` fits best.
inline std::vector<std::size_t> closestSymbols(std::string_view name,
                                               const std::vector<std::string>& symbols) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    if (symbols[i] == name) found.push_back(i);
  }
  if (!found.empty()) return found;
  const std::string typed = withoutSpaces(name);
  int best = 1;
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const int score = closeness(typed, symbols[i]);
    if (score > best) found.clear();
    if (score >= best) {
      found.push_back(i);
      best = score;
    }
  }
  return found;
}

/// The index of the one kernel that `name` means. `file` is for messages.
inline std::size_t findSymbol(std::string_view name, const std::vector<std::string>& symbols,
                              const std::string& file) {
  const std::string quoted = "'" + printable(name) + "'";
  const std::vector<std::size_t> found = closestSymbols(name, symbols);
  std::vector<std::string> others;
  if (found.empty()) {
    const bool mangled = hasPrefix(name, "_Z");
    for (const std::string& symbol : symbols) {
      others.push_back(printable(mangled ? symbol : plainName(symbol)));
    }
    throw Error(ErrorCode::kernelNotFound,
                file + ": no kernel named " + quoted +
                    (others.empty()
                         ? "; it has no kernels"
                         : "; did you mean " + listed(nearestNames(name, others), " or ") + "?"));
  }

  // A template that several source files use is one kernel. Static kernels only share a name.
  const std::string& first = symbols[found[0]];
  const bool isStatic = hasPrefix(first, "_ZL") || first.find("_GLOBAL__N") != std::string::npos;
  bool allTheSame = !isStatic || found.size() == 1;
  for (const std::size_t index : found) allTheSame = allTheSame && symbols[index] == first;
  if (allTheSame) return found[0];

  constexpr std::size_t shown = 8;
  for (std::size_t i = 0; i < found.size() && i < shown; ++i) {
    others.push_back(printable(demangle(symbols[found[i]])));
  }
  if (found.size() > shown) others.push_back(grouped(found.size() - shown) + " more");
  throw Error(
      ErrorCode::ambiguousKernel,
      file + ": " + quoted + " fits " + counted(found.size(), "kernel") + ": " + listed(others));
}

}  // namespace hipgauge::detail
