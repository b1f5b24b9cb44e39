#pragma once

#include <hipgauge/binary/impl/demangle.hpp>
#include <hipgauge/binary/impl/kernel_info.hpp>
#include <hipgauge/binary/impl/kernel_table.hpp>
#include <hipgauge/binary/impl/metadata.hpp>
