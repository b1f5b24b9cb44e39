#pragma once

#include <hipgauge/detail/config.hpp>
#include <hipgauge/tuning/tuning_types.hpp>

namespace hipgauge {

/// Makes every adaptive launch of the process start from the tuning cache at `options.cachePath`,
/// and add its winners to it. A `Tuner` can share the file. Of the other options only `onWarning`
/// counts. An empty path ends this. Call it before the launches: a size bucket asks the cache once.
///
///     hipgauge::setAdaptiveCache({"tuning.json"});
void setAdaptiveCache(const TuningOptions& options);

}  // namespace hipgauge

#if HIPGAUGE_DETAIL_WITH_BODIES
#include <hipgauge/tuning/impl/adaptive_cache.hpp>
#endif
