#pragma once

#include <hipgauge/tuning/adaptive_cache.hpp>
#include <hipgauge/tuning/detail/cache_store.hpp>

namespace hipgauge {

HIPGAUGE_DETAIL_INLINE void setAdaptiveCache(const TuningOptions& options) {
  static auto& store =
      *new detail::CacheStore;  // Never destroyed: a static's destructor may launch.
  store.open(options);
  detail::AdaptiveStore::current().store(&store);
}

}  // namespace hipgauge
