#pragma once

#include <string>
#include <vector>

#include "input/loaded_kernel.hpp"

namespace hipgauge::cli {

/// The field that `--sort` means by `typed`: an attribute's C++ name or a column's title, in any
/// case. Calls `failUsage` if there is none.
std::string sortField(const std::string& typed);

/// Sorts text from A to Z, and figures from the largest down with the unknown ones last. Ties keep
/// their order. `field` comes from `sortField`.
void sortKernels(std::vector<LoadedKernel>& kernels, const std::string& field);

}  // namespace hipgauge::cli
