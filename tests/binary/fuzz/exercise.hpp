#pragma once

#include <string_view>

/// What the mutation test and the fuzzers do with an input. A refusal by `Error` is a pass. Any
/// other exception escapes, and so does `std::logic_error` if two ways of reading disagree.
namespace hipgauge::test {

/// Reads `bytes` as a file, walks all that it holds, and selects code from it. Returns whether it
/// was accepted.
bool exerciseReader(std::string_view bytes);

/// Reads a bundle both as it is and compressed, so that faults reach the inside of a CCOB.
void exerciseCompression(std::string_view bundle);

void exerciseDemangler(std::string_view name);

}  // namespace hipgauge::test
