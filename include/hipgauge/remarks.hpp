#pragma once

// Reads what `-Rpass-analysis=kernel-resource-usage` makes clang print. Needs no HIP.

#include <hipgauge/remarks/parser.hpp>
#include <hipgauge/remarks/resource_remark.hpp>
#include <hipgauge/remarks/to_attributes.hpp>
