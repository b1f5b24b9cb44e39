#pragma once

#include <hipgauge/remarks/parser.hpp>
#include <string>

namespace hipgauge::cli {

/// The remarks in a build log, or for `-` in the standard input. The other output is not kept.
ParsedRemarks readRemarkLog(const std::string& path);

}  // namespace hipgauge::cli
