hipgauge_add_test(storage
  SOURCES
    tuning_cache_test.cpp
    usage_test.cpp
)
