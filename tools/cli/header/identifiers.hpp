#pragma once

#include <cstddef>
#include <cstdint>
#include <hipgauge/binary/demangle.hpp>
#include <hipgauge/remarks/detail/log_line.hpp>
#include <string>
#include <string_view>

// C++ names for kernels and targets.
namespace hipgauge::detail {

/// Keywords up to C++26, and names that compilers and the C library define as plain macros.
inline bool isReservedWord(const std::string& word) {
  constexpr std::string_view reserved =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t "
      "char16_t"
      " char32_t class co_await co_return co_yield compl concept const const_cast consteval "
      "constexpr"
      " constinit continue contract_assert decltype default delete do double dynamic_cast else enum"
      " explicit export extern false float for friend goto if inline int long mutable namespace new"
      " noexcept not not_eq nullptr operator or or_eq private protected public register"
      " reinterpret_cast requires return short signed sizeof static static_assert static_cast "
      "struct"
      " switch template this thread_local throw true try typedef typeid typename typeof union "
      "unsigned"
      " using virtual void volatile wchar_t while xor xor_eq"
      " linux unix i386 errno stdin stdout stderr NULL EOF NAN INFINITY DEBUG NDEBUG ";
  return mentions(reserved, " " + word + " ");
}

/// Letters and digits, with one underscore for each run of anything else. Pointers and negative
/// numbers keep their meaning: `fill<int*, -1>` is `fill_int_ptr_neg1`.
inline std::string identifierFrom(std::string_view text) {
  constexpr std::size_t longest = 120;
  std::string word;
  const auto separate = [&word] { word += word.empty() || word.back() == '_' ? "" : "_"; };
  for (std::size_t at = 0; at < text.size() && word.size() < longest; ++at) {
    const char c = text[at];
    if (isDecimalDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')) {
      word += c;
      continue;
    }
    separate();
    if (c == '*') word += "ptr_";
    if (c == '-' && at > 0 && mentions("< )", text.substr(at - 1, 1))) word += "neg";
  }
  word.erase(word.find_last_not_of('_') + 1);
  if (word.empty() || isDecimalDigit(word[0])) word.insert(0, "k");
  return isReservedWord(word) ? word + "_" : word;
}

/// The name that people would write: `blas::gemm<float, 128>` is `blas_gemm_float_128`. Overloads
/// share it.
inline std::string shortIdentifier(std::string_view symbol) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  std::string name = plainName(symbol);
  for (std::size_t at = name.find(anonymous); at != std::string::npos;
       at = name.find(anonymous, at)) {
    name.erase(at, anonymous.size());
  }
  return identifierFrom(name);
}

/// The short name with a hash of the symbol. It depends on no other kernel, so it never changes.
inline std::string stableIdentifier(std::string_view symbol) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const char c : symbol) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  std::string word = shortIdentifier(symbol);
  if (word.back() != '_') word += '_';
  hash ^= hash >> 32U;
  for (unsigned shift = 48; shift > 0; shift -= 4)
    word += "0123456789abcdef"[(hash >> (shift - 4)) & 15U];
  return word;
}

/// `gfx90a:xnack-` is `gfx90a_xnack_off`, and `gfx11-generic` is `gfx11_generic`.
inline std::string targetIdentifier(std::string_view target) {
  std::string text;
  for (std::size_t at = 0; at < target.size(); ++at) {
    const bool endsFeature = at + 1 == target.size() || target[at + 1] == ':';
    if (endsFeature && mentions("+-", target.substr(at, 1))) {
      text += target[at] == '+' ? "_on" : "_off";
    } else {
      text += target[at];
    }
  }
  return identifierFrom(text);
}

}  // namespace hipgauge::detail
