#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "gate/figures.hpp"

// What would bring a figure back within its limit, as a phrase.
namespace hipgauge::cli {

std::string spillFix(const KernelRecord& record);

/// For spills that are only a lower bound.
std::string uncountedSpillsFix(const KernelRecord& record);

/// `excess` is how far the figure is above `wanted`, or for waves below it.
std::string fixFor(Figure figure, const KernelRecord& record, std::optional<int> block,
                   std::int64_t wanted, std::int64_t excess);

/// Why a figure is unknown, and how to learn it.
std::string unknownFigureFix(Figure figure, const KernelRecord& record);

}  // namespace hipgauge::cli
