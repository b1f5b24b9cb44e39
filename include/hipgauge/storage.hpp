#pragma once

// Usage files and the recorder, for JIT caches. Opt-in: it needs nlohmann-json, but no HIP.

#include <hipgauge/storage/kernel_usage.hpp>
#include <hipgauge/storage/recorder.hpp>
#include <hipgauge/storage/usage_file.hpp>
