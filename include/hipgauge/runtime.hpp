#pragma once

// Devices, modules and kernels. The only layer that calls HIP.

#include <hipgauge/binary.hpp>
#include <hipgauge/explain.hpp>
#include <hipgauge/explain_launch.hpp>
#include <hipgauge/runtime/adaptive_report.hpp>
#include <hipgauge/runtime/device.hpp>
#include <hipgauge/runtime/dispatcher.hpp>
#include <hipgauge/runtime/global_function.hpp>
#include <hipgauge/runtime/kernel.hpp>
#include <hipgauge/runtime/launch.hpp>
#include <hipgauge/runtime/module.hpp>
#include <hipgauge/runtime/print_resource_usage.hpp>
#include <hipgauge/runtime/untyped_kernel.hpp>
