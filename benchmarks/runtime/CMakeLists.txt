hipgauge_add_code_object(runtime_benchmark_kernels
  SOURCES ${PROJECT_SOURCE_DIR}/examples/saxpy/saxpy.hip TARGETS ${HIPGAUGE_GPU_TARGETS}
  EMBED saxpyImage)
add_library(runtime_benchmark_chevrons STATIC)
hipgauge_add_hip_sources(runtime_benchmark_chevrons chevrons.hip)

# _add_runtime_benchmark(<name> <library> <its stand-in for HIP 6>)
function(_add_runtime_benchmark name library library_on_hip6)
  add_library(${name}_objects OBJECT runtime_benchmark.cpp
    ${PROJECT_SOURCE_DIR}/tests/runtime/allocation_counter.cpp)
  target_link_libraries(${name}_objects
    PUBLIC benchmark::benchmark
    PRIVATE ${library} hipgauge_warnings hipgauge_allow_counter runtime_benchmark_kernels)
  target_compile_options(${name}_objects PRIVATE -O2)

  add_executable(${name} $<TARGET_OBJECTS:${name}_objects>)
  target_link_libraries(${name} PRIVATE runtime_benchmark_chevrons benchmark::benchmark ${library})
  if(TARGET ${library_on_hip6})
    add_executable(${name}_hip6 $<TARGET_OBJECTS:${name}_objects>)
    target_link_libraries(${name}_hip6 PRIVATE
      runtime_benchmark_chevrons benchmark::benchmark ${library_on_hip6})
    add_dependencies(${name}_hip6 simhsa)
  endif()
endfunction()

_add_runtime_benchmark(runtime_benchmark hipgauge::compiled hipgauge_hip6_compiled)
if(HIPGAUGE_BENCHMARK_HEADER_ONLY)
  _add_runtime_benchmark(runtime_benchmark_header_only hipgauge::hipgauge hipgauge_hip6)
endif()
