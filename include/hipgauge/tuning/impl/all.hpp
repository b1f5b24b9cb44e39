#pragma once

#include <hipgauge/tuning/impl/adaptive_cache.hpp>
#include <hipgauge/tuning/impl/tuner.hpp>
