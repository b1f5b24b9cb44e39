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
  SOURCES allocation_counter.cpp guest_test.cpp launch_test.cpp module_test.cpp
  LIBRARIES global_functions
  GPUS gfx90a:sramecc+:xnack-,gfx1030)
