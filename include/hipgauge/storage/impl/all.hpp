#pragma once

#include <hipgauge/storage/impl/kernel_usage.hpp>
#include <hipgauge/storage/impl/recorder.hpp>
#include <hipgauge/storage/impl/usage_file.hpp>
