#pragma once

#include <string>
#include <string_view>

namespace hipgauge::cli {

/// Untrusted text as a CSV cell: quoted where needed, free of control characters, and behind an
/// apostrophe if a spreadsheet would take it for a formula.
std::string csvCell(std::string_view text);

}  // namespace hipgauge::cli
