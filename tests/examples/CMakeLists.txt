if(NOT HIPGAUGE_BUILD_EXAMPLES)
  return()
endif()

hipgauge_add_test(examples NO_CTEST
  SOURCES
    launch_examples_test.cpp
    programs_test.cpp
  LIBRARIES runtime_fixtures hipgauge::compiled
  DEPENDS flash_attention hipcc_app loader reduction residency_check saxpy
  DEFINITIONS EXAMPLES_DIR="$<TARGET_FILE_DIR:reduction>"
    SAXPY="$<TARGET_FILE:saxpy>" LOADER="$<TARGET_FILE:loader>"
    RESIDENCY_CHECK="$<TARGET_FILE:residency_check>"
    SAXPY_CODE_OBJECT="$<TARGET_PROPERTY:saxpy_kernels,HIPGAUGE_CODE_OBJECT>"
    CMAKE="${CMAKE_COMMAND}" CMAKE_GENERATOR="${CMAKE_GENERATOR}"
    HIPGAUGE_NVIDIA=$<STREQUAL:${HIPGAUGE_PLATFORM},nvidia>
)
hipgauge_add_gpu_test(NAME examples_programs COMMAND examples_test --run_test=programs)
hipgauge_add_gpu_test(NAME examples_launch COMMAND examples_test --run_test=launch_examples
  --log_level=message GPUS gfx90a:sramecc+:xnack-,gfx1030)

if(HIPGAUGE_PLATFORM STREQUAL "nvidia")
  return()
endif()

set(cache ${CMAKE_CURRENT_BINARY_DIR}/jit_cache)
add_test(NAME examples_jit_cache_clear COMMAND ${CMAKE_COMMAND} -E rm -rf ${cache})
add_test(NAME examples_jit_cache COMMAND jit_cache ${cache} ${HIPGAUGE_CLANG})
add_test(NAME examples_jit_cache_in_a_new_process COMMAND jit_cache ${cache} ${HIPGAUGE_CLANG})
set_tests_properties(examples_jit_cache_clear PROPERTIES FIXTURES_SETUP empty_jit_cache)
set_tests_properties(examples_jit_cache PROPERTIES FIXTURES_REQUIRED empty_jit_cache
  FIXTURES_SETUP full_jit_cache)
set_tests_properties(examples_jit_cache_in_a_new_process PROPERTIES FIXTURES_REQUIRED full_jit_cache
  PASS_REGULAR_EXPRESSION "^hit : n_regs 128, n_max_threads 1024, n_spills [1-9]")
