# Each example checks its own result.
if(NOT TARGET hipgauge::hipgauge)
  message(STATUS "HIP was not found, so the examples are not built.")
  return()
endif()
add_subdirectory(saxpy)
