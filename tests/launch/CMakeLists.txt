set(sources dispatcher_test.cpp tuner_test.cpp ../runtime/allocation_counter.cpp)
if(HIPGAUGE_BUILD_EXAMPLES)
  list(APPEND sources examples_test.cpp)
endif()
runtime_suite(dispatch SOURCES ${sources} GPUS gfx90a:sramecc+:xnack-,gfx1030)
target_link_libraries(dispatch_objects PRIVATE hipgauge::storage)
if(HIPGAUGE_BUILD_EXAMPLES)
  target_compile_definitions(dispatch_objects PRIVATE EXAMPLES_DIR="$<TARGET_FILE_DIR:reduction>")
  add_dependencies(dispatch_objects flash_attention hipcc_app reduction)
endif()

# The rest never touches HIP.
if(HIPGAUGE_PLATFORM STREQUAL "nvidia")
  return()
endif()
hipgauge_add_test(launch
  SOURCES launch_properties_test.cpp select_launch_test.cpp tuning_cache_test.cpp
    tuning_logic_test.cpp ../cli/launch_test.cpp
  LIBRARIES hipgauge::storage
  DEFINITIONS HIPGAUGE_ROCRAND="${HIPGAUGE_ROCRAND}"
  DEPENDS hipgauge_cli)
target_compile_options(launch_test PRIVATE -fsanitize=undefined -fno-sanitize-recover=all)
target_link_options(launch_test PRIVATE -fsanitize=undefined)
