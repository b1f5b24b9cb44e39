hipgauge_add_code_object(runtime_benchmark_kernels
  SOURCES ${PROJECT_SOURCE_DIR}/examples/saxpy/saxpy.hip TARGETS ${HIPGAUGE_GPU_TARGETS}
  EMBED saxpyImage)

add_library(runtime_benchmark_objects OBJECT runtime_benchmark.cpp
  ${PROJECT_SOURCE_DIR}/tests/runtime/allocation_counter.cpp)
target_link_libraries(runtime_benchmark_objects
  PUBLIC benchmark::benchmark PRIVATE hipgauge::hipgauge hipgauge_warnings runtime_benchmark_kernels)
target_compile_options(runtime_benchmark_objects PRIVATE -O2)

add_executable(runtime_benchmark $<TARGET_OBJECTS:runtime_benchmark_objects>)
target_link_libraries(runtime_benchmark PRIVATE benchmark::benchmark hipgauge::hipgauge)
if(TARGET hipgauge_hip6)
  add_executable(runtime_benchmark_hip6 $<TARGET_OBJECTS:runtime_benchmark_objects>)
  target_link_libraries(runtime_benchmark_hip6 PRIVATE benchmark::benchmark hipgauge_hip6)
  add_dependencies(runtime_benchmark_hip6 simhsa)
endif()
