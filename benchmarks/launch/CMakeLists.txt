add_executable(launch_summary summary.cpp)
target_link_libraries(launch_summary PRIVATE hipgauge::compiled_model hipgauge_warnings)

if(NOT TARGET hipgauge::hipgauge OR NOT TARGET hipgauge::storage)
  return()
endif()

hipgauge_add_code_object(launch_kernels
  SOURCES kernels/all.hip TARGETS ${HIPGAUGE_GPU_TARGETS} EMBED launch_kernels)
set(libraries hipgauge::compiled hipgauge_warnings launch_kernels)
add_executable(launch_selection selection.cpp)
target_link_libraries(launch_selection PRIVATE ${libraries})

# Some 150 kernels, so it is built only when asked for.
add_subdirectory(times EXCLUDE_FROM_ALL)

# The attention kernels are the example's.
if(TARGET attention_kernels)
  add_executable(launch_dispatch dispatch.cpp)
  target_link_libraries(launch_dispatch PRIVATE ${libraries} attention_kernels)
endif()
