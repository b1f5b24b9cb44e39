hipgauge_add_runtime_test(tuning
  SOURCES
    tuner_test.cpp
  GPUS gfx90a:sramecc+:xnack-,gfx1030
)

# The rest never touches HIP.
if(HIPGAUGE_PLATFORM STREQUAL "nvidia")
  return()
endif()
hipgauge_add_test(tuning_logic
  SOURCES
    tuning_logic_test.cpp
  LIBRARIES hipgauge::storage
  SANITIZE undefined
)
