#pragma once

// Attributes, targets, devices, occupancy, advice and launch choice. All of it is constexpr, needs
// no HIP, allocates nothing and never throws.

#if __cplusplus < 201703L
#error "hipgauge needs C++17 or later: compile with -std=c++17"
#endif

#include <hipgauge/model/advice.hpp>
#include <hipgauge/model/attributes.hpp>
#include <hipgauge/model/budgets.hpp>
#include <hipgauge/model/devices.hpp>
#include <hipgauge/model/enum_names.hpp>
#include <hipgauge/model/fill.hpp>
#include <hipgauge/model/occupancy.hpp>
#include <hipgauge/model/rate_variant.hpp>
#include <hipgauge/model/select_launch.hpp>
#include <hipgauge/model/targets.hpp>
