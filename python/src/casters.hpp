#pragma once

// How plain C++ values look in Python. Every source includes this, so that all agree.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <hipgauge/binary/notice.hpp>
#include <hipgauge/model.hpp>
#include <string>
#include <string_view>

namespace nb = nanobind;

namespace hipgauge::python {

/// "wavesPerSimd" as "waves_per_simd". A word in capitals, such as "CU", stays.
std::string snakeCase(std::string_view name);

/// Null, with Python's error set, on failure.
nb::handle decode(std::string_view text) noexcept;
bool encode(nb::handle text, std::string& bytes) noexcept;

using hipgauge::toString;

constexpr const char* toString(Notice::Kind kind) noexcept {
  switch (kind) {
    case Notice::Kind::unreadableCode: return "unreadableCode";
    case Notice::Kind::badFile: return "badFile";
    case Notice::Kind::skippedFiles: return "skippedFiles";
    case Notice::Kind::noKernels: return "noKernels";
  }
  return "";
}

constexpr const char* toString(LaunchPolicy policy) noexcept {
  switch (policy) {
    case LaunchPolicy::balanced: return "balanced";
    case LaunchPolicy::hip: return "hip";
    case LaunchPolicy::highestOccupancy: return "highestOccupancy";
  }
  return "";
}

}  // namespace hipgauge::python

// NOLINTBEGIN(readability-identifier-naming): nanobind chooses these names.
namespace nanobind::detail {

namespace binding = hipgauge::python;

/// Names and logs need not be UTF-8, so stray bytes travel as they do in `os.fsdecode()`.
template <>
struct type_caster<std::string> {
  NB_TYPE_CASTER(std::string, const_name("str"))

  bool from_python(handle source, std::uint8_t, cleanup_list*) noexcept {
    return binding::encode(source, value);
  }
  static handle from_cpp(const std::string& text, rv_policy, cleanup_list*) noexcept {
    return binding::decode(text);
  }
};

template <>
struct type_caster<hipgauge::Dim3> {
  NB_TYPE_CASTER(hipgauge::Dim3,
                 io_name("int | collections.abc.Sequence[int]", "tuple[int, int, int]"))

  bool from_python(handle source, std::uint8_t, cleanup_list*) noexcept {
    std::vector<std::uint32_t> sides(1);
    if (!try_cast(source, sides[0]) && !try_cast(source, sides)) return false;
    if (sides.empty() || sides.size() > 3) return false;
    sides.resize(3, 1);
    value = {sides[0], sides[1], sides[2]};
    return true;
  }
  static handle from_cpp(const hipgauge::Dim3& extent, rv_policy, cleanup_list*) noexcept {
    return Py_BuildValue("(III)", extent.x, extent.y, extent.z);
  }
};

template <>
struct type_caster<hipgauge::LimiterSet> {
  NB_TYPE_CASTER(hipgauge::LimiterSet, const_name("list[str]"))

  bool from_python(handle source, std::uint8_t, cleanup_list*) noexcept;
  static handle from_cpp(hipgauge::LimiterSet set, rv_policy, cleanup_list*) noexcept;
};

/// An enumerator is its name. Where `hasNone`, the enumerator `none` is None.
template <class Enum, bool hasNone = false>
struct NameCaster {
  NB_TYPE_CASTER(Enum, const_name<hasNone>("str | None", "str"))

  bool from_python(handle source, std::uint8_t, cleanup_list*) noexcept {
    using binding::toString;
    std::string name = "none";
    if (!source.is_none() && !binding::encode(source, name)) return false;
    for (int i = 0; *toString(value = static_cast<Enum>(i)) != '\0'; ++i) {
      if (binding::snakeCase(toString(value)) == name) return true;
    }
    return false;
  }

  static handle from_cpp(Enum source, rv_policy, cleanup_list*) noexcept {
    if (hasNone && source == Enum{}) return none().release();
    return binding::decode(binding::snakeCase(binding::toString(source)));
  }
};

#define HIPGAUGE_CAST_BY_NAME(Enum, hasNone) \
  template <>                                \
  struct type_caster<hipgauge::Enum> : NameCaster<hipgauge::Enum, hasNone> {}

HIPGAUGE_CAST_BY_NAME(Caveat, true);
HIPGAUGE_CAST_BY_NAME(LaunchPolicy, false);
HIPGAUGE_CAST_BY_NAME(LaunchReason, false);
HIPGAUGE_CAST_BY_NAME(Limiter, false);
HIPGAUGE_CAST_BY_NAME(Misfit, true);
HIPGAUGE_CAST_BY_NAME(Notice::Kind, false);
HIPGAUGE_CAST_BY_NAME(SpecialMode, false);
HIPGAUGE_CAST_BY_NAME(SpillCause, false);
HIPGAUGE_CAST_BY_NAME(Unit, false);

}  // namespace nanobind::detail
// NOLINTEND(readability-identifier-naming)
