#pragma once

#include <hipgauge/storage/detail/json_writer.hpp>

namespace hipgauge::cli {

using detail::JsonWriter;

}  // namespace hipgauge::cli
