#pragma once

#include <hipgauge/remarks/impl/parser.hpp>
#include <hipgauge/remarks/impl/to_attributes.hpp>
