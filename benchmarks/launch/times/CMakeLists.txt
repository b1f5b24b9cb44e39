hipgauge_add_code_object(variant_kernels
  SOURCES ../kernels/variants.hip TARGETS ${HIPGAUGE_GPU_TARGETS})
get_target_property(variant_code_object variant_kernels HIPGAUGE_CODE_OBJECT)
add_executable(launch_times times.cpp)
target_link_libraries(launch_times PRIVATE ${libraries} variant_kernels)
target_compile_definitions(launch_times PRIVATE VARIANT_CODE_OBJECT="${variant_code_object}")
