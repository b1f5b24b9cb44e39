#pragma once

#include <hipgauge/binary/kernel_info.hpp>
#include <string>
#include <vector>

namespace hipgauge::cli {

/// "256x1x1".
std::string blockText(const Dim3& block);

/// A row for each kernel. On a terminal, names and columns give way so that the rows fit.
void printKernels(const std::vector<KernelInfo>& kernels);

/// The kernel's name, then a row for each argument.
void printArguments(const KernelInfo& kernel);

}  // namespace hipgauge::cli
