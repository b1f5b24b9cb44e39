set(sources baseline_test.cpp check_test.cpp compile_test.cpp diff_test.cpp fixtures.cpp
  header_test.cpp project_test.cpp sweep_test.cpp)
set(definitions
  HIPGAUGE_BINARY_DIR="${PROJECT_BINARY_DIR}"
  HIPGAUGE_CMAKE="${CMAKE_COMMAND}"
  HIPGAUGE_CXX="${CMAKE_CXX_COMPILER}"
  HIPGAUGE_HIPCC="${HIPGAUGE_HIPCC}")
if(HIPGAUGE_TEST_EXTRAS)
  find_program(HIPGAUGE_CCACHE ccache REQUIRED)
  list(APPEND definitions HIPGAUGE_CCACHE="${HIPGAUGE_CCACHE}")

  # The reader's tests have the llvm-readelf oracle.
  get_target_property(oracle_definitions binary_test COMPILE_DEFINITIONS)
  hipgauge_add_test(gate_rocsparse SOURCES rocsparse_test.cpp ../binary/oracle.cpp
    LIBRARIES nlohmann_json::nlohmann_json DEFINITIONS ${oracle_definitions} DEPENDS hipgauge_cli)
endif()

hipgauge_add_test(gate SOURCES ${sources} LIBRARIES nlohmann_json::nlohmann_json
  DEFINITIONS ${definitions} DEPENDS hipgauge_cli)

# The example is a project of its own, which gate_test builds. This target is for the linter.
set(example ${PROJECT_SOURCE_DIR}/examples/gated_project)
hipgauge_add_code_object(filter SOURCES ${example}/filter.hip TARGETS gfx942
  COMPILER ${HIPGAUGE_CLANG} OPTIONS -nogpulib -nogpuinc)
hipgauge_add_kernel_header(filter_attributes FROM filter)
add_library(gated_example OBJECT ${example}/main.cpp)
target_link_libraries(gated_example PRIVATE filter_attributes hipgauge_warnings)

if(HIPGAUGE_BUILD_EXAMPLES)
  set(cache ${CMAKE_CURRENT_BINARY_DIR}/jit_cache)
  add_test(NAME jit_cache_clear COMMAND ${CMAKE_COMMAND} -E rm -rf ${cache})
  add_test(NAME jit_cache COMMAND jit_cache ${cache} ${HIPGAUGE_CLANG})
  set_tests_properties(jit_cache_clear PROPERTIES FIXTURES_SETUP empty_jit_cache)
  set_tests_properties(jit_cache PROPERTIES FIXTURES_REQUIRED empty_jit_cache
    FIXTURES_SETUP full_jit_cache)
  add_test(NAME jit_cache_in_a_new_process COMMAND jit_cache ${cache} ${HIPGAUGE_CLANG})
  set_tests_properties(jit_cache_in_a_new_process PROPERTIES FIXTURES_REQUIRED full_jit_cache
    PASS_REGULAR_EXPRESSION "^hit : n_regs 128, n_max_threads 1024, n_spills [1-9]")
endif()
