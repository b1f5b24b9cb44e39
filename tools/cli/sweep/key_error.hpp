#pragma once

#include <algorithm>
#include <cstddef>
#include <hipgauge/remarks/detail/log_line.hpp>
#include <string>
#include <string_view>

#include "process/process.hpp"

namespace hipgauge::detail {

/// An error's text less the parts that name one instance.
inline std::string generalError(std::string_view message) {
  // static assertion failed due to requirement '129 % 8 == 0': the tile must be a multiple of 8
  const std::size_t requirement = message.find(" due to requirement '");
  const std::size_t reason =
      std::min(message.find("': ", requirement), message.find("' \"", requirement));
  if (reason != std::string_view::npos) {
    return "static assertion failed: " + std::string(withoutBlanks(message.substr(reason + 2)));
  }
  // local memory (70000) exceeds limit (65536) in 'void gemm<128>(float*)'
  const std::size_t limit = message.find(") exceeds limit (");
  if (limit != std::string_view::npos) {
    const std::string_view what = message.substr(0, message.rfind(" (", limit));
    return std::string(what) +
           std::string(message.substr(limit + 1, message.find(')', limit + 1) - limit));
  }
  return std::string(message);
}

/// Why a compile failed, in words that other compiles that failed for that reason share: the first
/// error without its location, or else the last thing that the compiler said.
inline std::string keyError(std::string_view output, const Termination& termination) {
  constexpr std::size_t longest = 300;
  constexpr std::string_view marker = "error: ";
  std::string lastLine;
  while (!output.empty()) {
    const std::size_t end = std::min(output.find('\n'), output.size() - 1) + 1;
    const std::string plain = withoutEscapes(output.substr(0, end));
    const std::string_view line = withoutBlanks(plain);
    output.remove_prefix(end);
    // Not a warning that quotes the word, nor a line of source.
    const std::size_t at = std::min(line.find(marker), line.find("ERROR: "));
    const std::string_view before = line.substr(0, at);
    if (at != std::string_view::npos && !mentions(before, "warning: ") &&
        !mentions(before, "note: ") &&
        (at == 0 || hasSuffix(before, ": ") || hasSuffix(before, "fatal ") || before == "LLVM ") &&
        !mentions(before, " | ") && !mentions(before, "\"")) {
      return generalError(line.substr(at + marker.size())).substr(0, longest);
    }
    if (!line.empty()) lastLine = line.substr(0, longest);
  }
  if (termination.signal != 0)
    return "the compiler was ended by signal " + std::to_string(termination.signal);
  return lastLine.empty()
             ? "the compiler exited with status " + std::to_string(termination.exitCode)
             : lastLine;
}

}  // namespace hipgauge::detail
