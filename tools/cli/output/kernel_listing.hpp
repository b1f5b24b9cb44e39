#pragma once

#include <string>
#include <vector>

#include "input/loaded_kernel.hpp"

namespace hipgauge::cli {

/// "256x1x1".
std::string blockText(const Dim3& block);

/// A row for each kernel. On a terminal, names and columns give way so that the rows fit.
void printKernels(const std::vector<LoadedKernel>& kernels);

/// The kernel's name, then a row for each argument.
void printArguments(const LoadedKernel& kernel);

}  // namespace hipgauge::cli
