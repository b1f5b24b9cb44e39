#pragma once

// Usage files and the recorder, for JIT caches. Opt-in: it needs nlohmann-json, but no HIP.

#include <hipgauge/model.hpp>
#include <hipgauge/remarks/to_attributes.hpp>
#include <hipgauge/storage/kernel_usage.hpp>
#include <hipgauge/storage/recorder.hpp>
#include <hipgauge/storage/usage_file.hpp>
