hipgauge_add_code_object(portable_kernels SOURCES kernels/portable.hip
  TARGETS ${HIPGAUGE_GPU_TARGETS} EMBED portableImage)
get_target_property(portable_code_object portable_kernels HIPGAUGE_CODE_OBJECT)

# Compiled once against the headers, and then linked with each runtime.
add_library(runtime_headers INTERFACE)
target_link_libraries(runtime_headers INTERFACE hipgauge_test_support portable_kernels)
target_compile_definitions(runtime_headers INTERFACE
  PORTABLE_CODE_OBJECT="${portable_code_object}")

# runtime_suite(<name> SOURCES ... LIBRARIES ... GPUS <ids> [HIP6_GPUS <more ids>] [SIMULATED])
function(runtime_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SIMULATED" "GPUS;HIP6_GPUS" "SOURCES;LIBRARIES")
  add_library(${name}_objects OBJECT ${arg_SOURCES})
  target_link_libraries(${name}_objects PRIVATE runtime_headers hipgauge::hipgauge)
  set(where "")
  if(arg_SIMULATED)
    set(where SIMULATED)
  endif()
  set(parts $<TARGET_OBJECTS:${name}_objects> $<TARGET_OBJECTS:runtime_fixtures>)
  hipgauge_add_test(${name} NO_CTEST SOURCES ${parts} LIBRARIES ${arg_LIBRARIES} hipgauge::hipgauge)
  hipgauge_add_gpu_test(NAME ${name} COMMAND ${name}_test --log_level=message
    GPUS ${arg_GPUS} ${where})
  if(TARGET hipgauge_hip6)
    hipgauge_add_test(${name}_hip6 NO_CTEST SOURCES ${parts} LIBRARIES ${arg_LIBRARIES} hipgauge_hip6)
    hipgauge_add_gpu_test(NAME ${name}_hip6 COMMAND ${name}_hip6_test --log_level=message
      GPUS ${arg_GPUS}${arg_HIP6_GPUS} ${where})
  endif()
endfunction()

add_library(runtime_fixtures OBJECT fixtures.cpp)
target_link_libraries(runtime_fixtures PRIVATE runtime_headers hipgauge::hipgauge)

add_library(global_functions STATIC)
hipgauge_add_hip_sources(global_functions kernels/global_functions.hip kernels/other_twin.hip)

runtime_suite(runtime
  SOURCES allocation_counter.cpp global_function_test.cpp guest_test.cpp launch_test.cpp
    module_test.cpp
  LIBRARIES global_functions
  GPUS gfx90a:sramecc+:xnack-,gfx1030)

if(HIPGAUGE_BUILD_EXAMPLES)
  hipgauge_add_test(programs NO_CTEST SOURCES programs_test.cpp
    DEPENDS saxpy loader residency_check
    DEFINITIONS SAXPY="$<TARGET_FILE:saxpy>" LOADER="$<TARGET_FILE:loader>"
      RESIDENCY_CHECK="$<TARGET_FILE:residency_check>"
      SAXPY_CODE_OBJECT="$<TARGET_PROPERTY:saxpy_kernels,HIPGAUGE_CODE_OBJECT>"
      CMAKE="${CMAKE_COMMAND}" CMAKE_GENERATOR="${CMAKE_GENERATOR}"
      HIPGAUGE_NVIDIA=$<STREQUAL:${HIPGAUGE_PLATFORM},nvidia>)
  hipgauge_add_gpu_test(NAME programs COMMAND programs_test)
endif()

if(HIPGAUGE_PLATFORM STREQUAL "nvidia")
  return()
endif()

# Linked to no runtime, so that it takes the one of the test that loads it.
add_library(twin_plugin MODULE)
hipgauge_add_hip_sources(twin_plugin kernels/other_twin.hip)
add_dependencies(runtime_test twin_plugin)
if(TARGET runtime_hip6_test)
  add_dependencies(runtime_hip6_test twin_plugin)
endif()
target_compile_definitions(runtime_objects PRIVATE TWIN_PLUGIN="$<TARGET_FILE:twin_plugin>")

# The rest pins down what particular releases of HIP do, and the simulator is known to serve those.
find_package(hip CONFIG REQUIRED)
set(gpus gfx90a:sramecc+:xnack-,gfx1030,gfx906:sramecc+:xnack-,gfx908:sramecc+:xnack-)
string(APPEND gpus ,gfx1010:xnack-,gfx802)
set(newer_gpus ,gfx942:sramecc+:xnack-,gfx1100,gfx1102)
if(hip_VERSION MATCHES "^6\\.3\\.")
  string(APPEND gpus ${newer_gpus})
  set(newer_gpus "")
elseif(NOT hip_VERSION MATCHES "^5\\.2\\.")
  add_test(NAME simulated COMMAND ${CMAKE_COMMAND} -E echo
    "Skipped: these tests describe HIP 5.2 and 6.3, and this is ${hip_VERSION}.")
  set_tests_properties(simulated PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
  return()
endif()

# A program of its own, since HIP 5.2 aborts one whose __global__ functions miss any of the GPUs.
runtime_suite(simulated SIMULATED
  SOURCES containers_test.cpp devices_test.cpp hip_oracle_test.cpp
  GPUS ${gpus} HIP6_GPUS ${newer_gpus})
target_compile_definitions(simulated_objects PRIVATE
  HIPGAUGE_ROCRAND="${HIPGAUGE_ROCRAND}" HIPGAUGE_LLVM_BIN="${llvm_bin}")

hipgauge_add_gpu_test(NAME simulated_without_wgp_mode SIMULATED GPUS ${gpus}
  COMMAND simulated_test --run_test=devices/hip_counts_wgps*)
set_property(TEST simulated_without_wgp_mode APPEND PROPERTY ENVIRONMENT GPU_ENABLE_WGP_MODE=0)
