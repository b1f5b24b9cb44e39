#include "casters.hpp"

namespace hipgauge::python {

std::string snakeCase(std::string_view name) {
  if (name.empty() || detail::lowerCase(name[0]) != name[0]) return std::string(name);
  std::string snake;
  for (const char c : name) {
    if (detail::lowerCase(c) != c) snake += '_';
    snake += detail::lowerCase(c);
  }
  return snake;
}

nb::handle decode(std::string_view text) noexcept {
  return PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape");
}

bool encode(nb::handle text, std::string& bytes) noexcept {
  const nb::object encoded =
      nb::isinstance<nb::bytes>(text)
          ? nb::borrow(text)
          : nb::steal(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  if (!encoded.is_valid()) {
    PyErr_Clear();
    return false;
  }
  const auto view = nb::borrow<nb::bytes>(encoded);
  bytes.assign(view.c_str(), view.size());
  return true;
}

}  // namespace hipgauge::python

namespace nanobind::detail {

using hipgauge::Limiter;
using hipgauge::LimiterSet;

bool type_caster<LimiterSet>::from_python(handle source, std::uint8_t, cleanup_list*) noexcept {
  std::vector<Limiter> limiters;
  if (!try_cast(source, limiters)) return false;
  for (const Limiter limiter : limiters) value.insert(limiter);
  return true;
}

handle type_caster<LimiterSet>::from_cpp(LimiterSet set, rv_policy policy,
                                         cleanup_list* cleanup) noexcept {
  std::vector<Limiter> limiters;
  for (const Limiter limiter : hipgauge::detail::allLimiters) {
    if (set.contains(limiter)) limiters.push_back(limiter);
  }
  return make_caster<std::vector<Limiter>>::from_cpp(limiters, policy, cleanup);
}

}  // namespace nanobind::detail
