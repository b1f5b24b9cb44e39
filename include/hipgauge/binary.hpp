#pragma once

// Reading kernels from code objects, bundles and host binaries. Needs no HIP.

#include <hipgauge/binary/demangle.hpp>
#include <hipgauge/binary/kernel_info.hpp>
#include <hipgauge/binary/kernel_table.hpp>
#include <hipgauge/binary/metadata.hpp>
#include <hipgauge/binary/notice.hpp>
#include <hipgauge/error.hpp>
#include <hipgauge/model/targets.hpp>
