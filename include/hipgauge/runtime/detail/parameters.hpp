#pragma once

#include <cstddef>
#include <hipgauge/binary/kernel_info.hpp>
#include <hipgauge/detail/config.hpp>
#include <hipgauge/detail/wording.hpp>
#include <hipgauge/runtime/detail/native_function.hpp>
#include <hipgauge/runtime/detail/parameter.hpp>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

HIPGAUGE_DETAIL_BEGIN_SELDOM_RUN

// What a kernel takes, and whether a list of C++ types agrees with it.
namespace hipgauge::detail {

using Parameters = std::vector<Parameter>;

/// The arguments that the caller supplies, from the metadata.
inline Parameters parametersOf(const KernelInfo& kernel) {
  Parameters parameters;
  for (const KernelArgument& argument : kernel.arguments()) {
    if (argument.hidden) continue;
    const Passing passing = argument.kind == "by_value"        ? Passing::value
                            : argument.kind == "global_buffer" ? Passing::pointer
                                                               : Passing::either;
    parameters.push_back({argument.size, passing, argument.offset});
  }
  return parameters;
}

/// From NVIDIA's driver, which since CUDA 12.4 gives sizes but no kinds. AMD's runtime gives none.
inline std::optional<Parameters> parametersOf([[maybe_unused]] const NativeFunction& function) {
#if HIPGAUGE_DETAIL_NVIDIA
  static auto* const getInfo =
      optionalFunction<CUresult(CUfunction, std::size_t, std::size_t*, std::size_t*)>(
          "cuFuncGetParamInfo");
  CUfunction handle = function.driverHandle();
  if (getInfo == nullptr || handle == nullptr) return std::nullopt;
  Parameters parameters;
  for (Parameter next;; parameters.push_back(next)) {
    const CUresult status = getInfo(handle, parameters.size(), &next.offset, &next.size);
    if (status == CUDA_ERROR_INVALID_VALUE) return parameters;  // Past the last one.
    if (status != CUDA_SUCCESS) break;
  }
#endif
  return std::nullopt;
}

/// The bytes that a buffer of packed arguments must have.
inline std::size_t packedSize(const Parameters& parameters) noexcept {
  std::size_t size = 0;
  for (const Parameter& parameter : parameters) {
    if (parameter.offset + parameter.size > size) size = parameter.offset + parameter.size;
  }
  return size;
}

inline std::string parameterText(const Parameter& parameter) {
  if (parameter.passing == Passing::pointer) return "a pointer";
  return (parameter.passing == Passing::value ? "a value of " : "") +
         counted(parameter.size, "byte");
}

/// How the declared types differ from the kernel's arguments. Empty if they agree.
inline std::string mismatchText(const Parameters& actual,
                                std::initializer_list<Parameter> declared) {
  if (actual.size() != declared.size()) {
    std::vector<std::string> list;
    for (const Parameter& parameter : actual) list.push_back(parameterText(parameter));
    return "it takes " + counted(actual.size(), "argument") +
           (list.empty() ? "" : " (" + listed(list) + ")") + ", but was declared with " +
           grouped(declared.size());
  }
  std::size_t index = 0;
  for (const Parameter& given : declared) {
    const Parameter& wanted = actual[index++];
    const bool kindsAgree = given.passing == wanted.passing || given.passing == Passing::either ||
                            wanted.passing == Passing::either;
    if (given.size != wanted.size || !kindsAgree) {
      return "argument " + grouped(index) + " of " + grouped(actual.size()) + " is " +
             parameterText(wanted) + ", but was declared as " + parameterText(given);
    }
  }
  return {};
}

}  // namespace hipgauge::detail

HIPGAUGE_DETAIL_END_SELDOM_RUN
