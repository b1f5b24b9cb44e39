#include "header/header.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <hipgauge/binary/demangle.hpp>
#include <hipgauge/detail/clang15.hpp>
#include <hipgauge/detail/printable.hpp>
#include <hipgauge/error.hpp>
#include <hipgauge/model.hpp>
#include <hipgauge/model/detail/attribute_fields.hpp>
#include <hipgauge/remarks/detail/log_line.hpp>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <tuple>

#include "gate/figures.hpp"

namespace hipgauge::cli {
namespace {

using detail::forEachAttribute;
using detail::hasSuffix;
using detail::isDecimalDigit;
using detail::mentions;
using detail::plainName;
using detail::printable;
using detail::processorOf;
using detail::safeForClang15;

/// Keywords up to C++26, and names that compilers and the C library define as plain macros.
bool isReservedWord(const std::string& word) {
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
std::string identifierFrom(std::string_view text) {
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
std::string shortIdentifier(std::string_view symbol) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  std::string name = plainName(symbol);
  for (std::size_t at = name.find(anonymous); at != std::string::npos;
       at = name.find(anonymous, at)) {
    name.erase(at, anonymous.size());
  }
  return identifierFrom(name);
}

/// The short name with a hash of the symbol. It depends on no other kernel, so it never changes.
std::string stableIdentifier(std::string_view symbol) {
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
std::string targetIdentifier(std::string_view target) {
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

/// One field of a `KernelAttributes` as C++.
struct FieldSource {
  template <class Integer>
  static std::string of(Integer number) {
    return std::to_string(number);
  }
  static std::string of(bool flag) { return flag ? "true" : "false"; }
  static std::string of(SpecialMode mode) {
    return std::string("::hipgauge::SpecialMode::") + toString(mode);
  }
  static std::string of(const Dim3& extent) {
    return "::hipgauge::Dim3(" + of(extent.x) + ", " + of(extent.y) + ", " + of(extent.z) + ")";
  }
  template <class Value>
  static std::string of(const std::optional<Value>& field) {
    return field ? of(*field) : "::std::nullopt";
  }
};

std::string initializerOf(const KernelAttributes& attributes) {
  std::string text = "{\n";
  forEachAttribute(attributes, [&text](const char* name, const auto& field) {
    text += "    " + FieldSource::of(field) + ",  // " + name + "\n";
  });
  return text + "}";
}

/// Untrusted text for a line comment. The quotes keep a backslash or a trigraph from its end.
std::string commentText(const std::string& text) { return "`" + printable(text) + "`"; }

/// The copies of one kernel in one target's code objects.
struct HeaderKernel {
  const KernelRecord* costliest = nullptr;
  bool copiesDiffer = false;

  void add(const KernelRecord& copy) {
    const auto cost = [](const KernelRecord& record) {
      const KernelAttributes& kernel = record.usage.attributes;
      return std::make_tuple(-figuresOf(record)[Figure::wavesPerSimd].value_or(0),
                             kernel.vgprSpills, kernel.sgprSpills, kernel.localSizeBytes,
                             kernel.numRegs, kernel.sharedSizeBytes);
    };
    copiesDiffer = copiesDiffer || (costliest != nullptr && cost(copy) != cost(*costliest));
    if (costliest == nullptr || cost(copy) > cost(*costliest)) costliest = &copy;
  }
};

using HeaderKernels = std::map<std::string, HeaderKernel>;  // by symbol

/// Adds the short names that it defines to `shortNames`.
std::string kernelDefinitions(const HeaderKernels& kernels, std::set<std::string>& shortNames) {
  std::map<std::string, int> uses;
  for (const auto& entry : kernels) {
    ++uses[shortIdentifier(entry.first)];
    ++uses[stableIdentifier(entry.first)];
  }
  std::string text;
  for (const auto& [symbol, kernel] : kernels) {
    const std::string stable = stableIdentifier(symbol);
    const std::string brief = shortIdentifier(symbol);
    text += "\n/// " + commentText(demangle(symbol)) + "\n";
    if (kernel.copiesDiffer)
      text += "/// Code objects differ on this kernel; this is the costliest.\n";
    text += "inline constexpr ::hipgauge::KernelAttributes " + stable +
            initializerOf(kernel.costliest->usage.attributes) + ";\n";
    // A shared short name is left out, so that it never comes to mean another kernel.
    if (uses[brief] != 1) {
      text += "// There is no `" + brief + "`: several kernels would have that name.\n";
      continue;
    }
    const auto define = [&](const std::string& name) {
      text += "inline constexpr ::hipgauge::KernelAttributes " + name + " = " + stable + ";\n";
    };
    define(brief);
    shortNames.insert(brief);
    // Where a name is a macro too, such as M_PI, nobody can write it.
    if (brief[0] >= 'A' && brief[0] <= 'Z' && brief.back() != '_') define(brief + "_");
  }
  return text;
}

/// `text`, with any macro of one of these names put aside for its length.
std::string withoutMacros(const std::set<std::string>& names, const std::string& text) {
  std::string before = "// A kernel's name may be a macro's too.\n";
  std::string after = "\n";
  for (const std::string& name : names) {
    if (name == "defined") continue;  // No macro can have that name.
    before += "#pragma push_macro(\"" + name + "\")\n#undef " + name + "\n";
    after += "#pragma pop_macro(\"" + name + "\")\n";
  }
  return before + "\n" + text + after;
}

void requireNamespaceName(const std::string& name) {
  for (std::size_t at = 0; at <= name.size();) {
    const std::size_t end = std::min(name.find("::", at), name.size());
    std::string part = name.substr(at, end - at);
    if (hasSuffix(part, "_")) part += 'x';
    if (identifierFrom(part) != part) {
      throw Error(ErrorCode::invalidArgument, "'" + name + "' cannot name a C++ namespace");
    }
    at = end + 2;
  }
}

}  // namespace

std::string generateHeader(const std::vector<KernelRecord>& kernels, const std::string& outer) {
  requireNamespaceName(outer);
  std::map<std::string, HeaderKernels> spaces;
  static_assert(safeForClang15<decltype(spaces)>);
  std::map<std::string, std::vector<std::string>> variants;  // by processor
  for (const KernelRecord& kernel : kernels) {
    const KernelUsage& usage = kernel.usage;
    if (!kernel.isComplete() || usage.target.empty()) {
      throw Error(ErrorCode::invalidArgument,
                  "the kernel '" + demangle(usage.name) +
                      "' lacks its target or one of the four plain " +
                      "figures; use the binary, or a usage file from 'hipgauge compile'");
    }
    const auto [space, isNew] = spaces.try_emplace(targetIdentifier(usage.target));
    space->second[usage.name].add(kernel);
    if (isNew) variants[targetIdentifier(processorOf(usage.target))].push_back(space->first);
  }

  std::string text = "namespace " + outer + " {\n";
  std::set<std::string> shortNames;
  for (const auto& [name, members] : spaces) {
    text += "\nnamespace " + name + " {\n" + kernelDefinitions(members, shortNames) +
            "\n}  // namespace " + name + "\n";
  }
  for (const auto& [processor, names] : variants) {
    if (names.size() > 1 || names[0] == processor) continue;
    text += "\nnamespace " + processor + " {\nusing namespace " + names[0] + ";\n}\n";
  }
  return "// Written by `hipgauge header`. Do not edit.\n#pragma once\n\n"
         "#include <hipgauge/model/attributes.hpp>\n#include <optional>\n\n" +
         withoutMacros(shortNames, text + "\n}  // namespace " + outer + "\n");
}

}  // namespace hipgauge::cli
