#pragma once

#include <string_view>

namespace hipgauge::cli {

/// Whether all of `text` matches `glob`, in which `*` is any run of characters and `?` any one.
[[nodiscard]] bool matchesGlob(std::string_view text, std::string_view glob) noexcept;

/// Whether `pattern` has a `*` or a `?`.
[[nodiscard]] bool isGlob(std::string_view pattern) noexcept;

/// Whether a kernel's name, mangled or demangled, contains `pattern`. A pattern with `*` or `?`
/// also matches as a glob: against the whole mangled, demangled or plain name.
[[nodiscard]] bool matchesKernel(std::string_view name, std::string_view pattern);

}  // namespace hipgauge::cli
