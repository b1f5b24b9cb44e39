// What global_functions.hip, which a GPU compiler builds, offers to the tests.
#pragma once

#include <hipgauge/runtime.hpp>

#include "types.hpp"

hipgauge::Kernel<float, const float*, float*, int> globalSaxpy(hipgauge::Device device);
hipgauge::Kernel<double*, double> globalScale();
hipgauge::Kernel<char, Affine, Tag, Span> globalMixed();
hipgauge::Kernel<int*, int> globalStaged();
hipgauge::Kernel<int*, int*> globalMeet();

/// A static function that has a namesake, with other resources, in another source file.
hipgauge::Kernel<int*> globalTwin();
void launchTwinWithChevrons(const hipgauge::LaunchConfig& config, int* value);
extern "C" const void* otherTwin();
