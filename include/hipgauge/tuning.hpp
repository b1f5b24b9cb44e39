#pragma once

// Opt-in: timing launches and caching the results. It needs HIP, nlohmann-json and POSIX.

#include <hipgauge/hipgauge.hpp>
#include <hipgauge/tuning/adaptive_cache.hpp>
#include <hipgauge/tuning/tuner.hpp>
#include <hipgauge/tuning/tuning_types.hpp>
