# The examples of launch selection, dispatch and tuning.
add_executable(hipcc_app)
hipgauge_add_hip_sources(hipcc_app hipcc_app/main.hip)
target_link_libraries(hipcc_app PRIVATE hipgauge::compiled)

if(NOT TARGET hipgauge::storage)
  message(STATUS "nlohmann-json was not found, so the examples that tune are not built.")
  return()
endif()

hipgauge_add_code_object(sum_kernel
  SOURCES reduction/sum.hip TARGETS ${HIPGAUGE_GPU_TARGETS} EMBED sum_kernel)
add_executable(reduction reduction/main.cpp)
target_link_libraries(reduction PRIVATE hipgauge::compiled hipgauge_warnings sum_kernel)

# Debian's hipcc is older than gfx942, so a newer clang builds these where there is one. Code object
# v4 is what every HIP runtime from 5.2 on loads.
find_program(HIPGAUGE_CLANG clang++-22 DOC "The clang that compiles the tests' kernels")
set(attention_compiler "")
set(attention_targets ${HIPGAUGE_GPU_TARGETS})
if(HIPGAUGE_CLANG AND HIPGAUGE_PLATFORM STREQUAL "amd")
  set(attention_compiler
    COMPILER ${HIPGAUGE_CLANG} OPTIONS -nogpulib -nogpuinc -mcode-object-version=4)
  list(APPEND attention_targets gfx90a gfx942 gfx1100)
endif()
hipgauge_add_code_object(attention_kernels
  SOURCES flash_attention/attention.hip TARGETS ${attention_targets} ${attention_compiler})
target_compile_definitions(attention_kernels INTERFACE
  ATTENTION_CODE_OBJECT="$<TARGET_PROPERTY:attention_kernels,HIPGAUGE_CODE_OBJECT>")
add_executable(flash_attention flash_attention/main.cpp)
target_link_libraries(flash_attention PRIVATE hipgauge::compiled hipgauge_warnings attention_kernels)
