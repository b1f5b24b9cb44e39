hipgauge_add_code_object(residency_probes SOURCES probes.hip TARGETS ${HIPGAUGE_GPU_TARGETS}
  EMBED probesImage)
add_executable(residency_check main.cpp)
target_link_libraries(residency_check PRIVATE hipgauge::compiled hipgauge_warnings residency_probes)
set_target_properties(residency_check PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
