add_executable(launch_summary summary.cpp)
target_link_libraries(launch_summary PRIVATE hipgauge::compiled_model hipgauge_warnings)

add_executable(launch_replay replay.cpp)
target_link_libraries(launch_replay PRIVATE hipgauge::compiled_model hipgauge_warnings)
if(HIPGAUGE_BUILD_TESTS)
  # On times measured on an H100, the search stays under 1.03 after 12 trials and 1.01 after 24.
  add_test(NAME launch_replay
    COMMAND launch_replay h100 ${CMAKE_CURRENT_SOURCE_DIR}/results/h100-variants.csv)
  set_tests_properties(launch_replay PROPERTIES
    PASS_REGULAR_EXPRESSION "Search [|] [0-9.]+ [|] [0-9.]+ [|] 1[.]0[0-2][0-9] [|] 1[.]00[0-9] ")
endif()

if(NOT TARGET hipgauge::hipgauge OR NOT TARGET hipgauge::storage)
  return()
endif()

hipgauge_add_code_object(launch_kernels
  SOURCES kernels/all.hip TARGETS ${HIPGAUGE_GPU_TARGETS} EMBED launch_kernels)
set(libraries hipgauge::compiled hipgauge_warnings launch_kernels)
add_executable(launch_selection selection.cpp)
target_link_libraries(launch_selection PRIVATE ${libraries})
add_executable(launch_adaptive adaptive.cpp)
target_link_libraries(launch_adaptive PRIVATE ${libraries})

# Some 150 kernels, so it is built only when asked for.
add_subdirectory(times EXCLUDE_FROM_ALL)

# The attention kernels are the example's.
if(TARGET attention_kernels)
  add_executable(launch_dispatch dispatch.cpp)
  target_link_libraries(launch_dispatch PRIVATE ${libraries} attention_kernels)
endif()
