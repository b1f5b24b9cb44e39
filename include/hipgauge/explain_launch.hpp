#pragma once

#include <hipgauge/detail/config.hpp>
#include <hipgauge/model.hpp>
#include <string>

namespace hipgauge {

/// What `selectLaunch()` chooses and why, or why there is no launch, in one line:
///
///     608 blocks of 1,024 threads, 100% occupancy: few large blocks, because each has a fixed cost
[[nodiscard]] std::string explainLaunch(const DeviceSpec& device, const KernelAttributes& kernel,
                                        const Work& work);

}  // namespace hipgauge

#if HIPGAUGE_DETAIL_WITH_BODIES
#include <hipgauge/impl/explain_launch.hpp>
#endif
