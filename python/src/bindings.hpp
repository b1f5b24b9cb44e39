#pragma once

#include "casters.hpp"

namespace hipgauge::python {

void bindKernels(nb::module_& module);
void bindModel(nb::module_& module);
void bindLaunch(nb::module_& module);
void bindRemarks(nb::module_& module);

}  // namespace hipgauge::python
