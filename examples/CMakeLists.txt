# Each example checks its own result.
if(TARGET hipgauge::storage)
  add_executable(jit_cache jit_cache/main.cpp)
  target_link_libraries(jit_cache PRIVATE hipgauge::compiled_model hipgauge_warnings)
endif()

if(NOT TARGET hipgauge::hipgauge)
  message(STATUS "HIP was not found, so the examples that need it are not built.")
  return()
endif()

hipgauge_add_code_object(saxpy_kernels SOURCES saxpy/saxpy.hip TARGETS ${HIPGAUGE_GPU_TARGETS})
get_target_property(saxpy_code_object saxpy_kernels HIPGAUGE_CODE_OBJECT)
foreach(example saxpy loader)
  add_executable(${example} ${example}/main.cpp)
  target_link_libraries(${example} PRIVATE hipgauge_warnings saxpy_kernels)
  target_compile_definitions(${example} PRIVATE SAXPY_CODE_OBJECT="${saxpy_code_object}")
endforeach()
# The library is header-only by default. Linking hipgauge::compiled builds its bodies once instead.
target_link_libraries(saxpy PRIVATE hipgauge::hipgauge)
target_link_libraries(loader PRIVATE hipgauge::compiled)

include(launch.cmake)
