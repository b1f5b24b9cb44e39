#pragma once

#include <hipgauge/storage/detail/kernel_record.hpp>
#include <string>
#include <vector>

namespace hipgauge::cli {

/// The text of a header that defines `outer::gfx942::gemm` for each kernel and target.
std::string generateHeader(const std::vector<detail::KernelRecord>& kernels,
                           const std::string& outer);

}  // namespace hipgauge::cli
