#pragma once

#include <algorithm>
#include <cstddef>
#include <hipgauge/detail/clang15.hpp>
#include <hipgauge/detail/printable.hpp>
#include <hipgauge/error.hpp>
#include <hipgauge/storage/detail/attribute_fields.hpp>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "gate/figures.hpp"
#include "header/identifiers.hpp"

// Writes kernels' attributes as a C++ header.
namespace hipgauge::detail {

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

inline std::string initializerOf(const KernelAttributes& attributes) {
  std::string text = "{\n";
  forEachAttribute(attributes, [&text](const char* name, const auto& field) {
    text += "    " + FieldSource::of(field) + ",  // " + name + "\n";
  });
  return text + "}";
}

/// Untrusted text for a line comment. The quotes keep a backslash or a trigraph from its end.
inline std::string commentText(const std::string& text) { return "`" + printable(text) + "`"; }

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

inline std::string kernelDefinitions(const HeaderKernels& kernels) {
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
    text += uses[brief] == 1
                ? "inline constexpr ::hipgauge::KernelAttributes " + brief + " = " + stable + ";\n"
                : "// There is no `" + brief + "`: several kernels would have that name.\n";
  }
  return text;
}

inline void requireNamespaceName(const std::string& name) {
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

/// The text of a header that defines `outer::gfx942::gemm` for each kernel and target.
inline std::string generateHeader(const std::vector<KernelRecord>& kernels,
                                  const std::string& outer) {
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

  std::string text =
      "// Written by `hipgauge header`. Do not edit.\n#pragma once\n\n"
      "#include <hipgauge/model/attributes.hpp>\n#include <optional>\n\nnamespace " +
      outer + " {\n";
  for (const auto& [name, members] : spaces) {
    text += "\nnamespace " + name + " {\n" + kernelDefinitions(members) + "\n}  // namespace " +
            name + "\n";
  }
  for (const auto& [processor, names] : variants) {
    if (names.size() > 1 || names[0] == processor) continue;
    text += "\nnamespace " + processor + " {\nusing namespace " + names[0] + ";\n}\n";
  }
  return text + "\n}  // namespace " + outer + "\n";
}

}  // namespace hipgauge::detail
