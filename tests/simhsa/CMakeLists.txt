# The simulated HSA runtime, and the functions that run a test on it or on a real GPU.
set(HIPGAUGE_HIP6_ROOT "" CACHE PATH "A second HIP runtime, version 6, to run the GPU tests on")

# hipgauge_add_gpu_test(NAME <test> COMMAND <target> <argument>... [GPUS <ids>] [SIMULATED])
# Runs on the machine's GPU if it has one, and otherwise on simulated GPUS, as SIMHSA_GPUS takes
# them. A SIMULATED test needs exactly those GPUs, and never uses a real one.
function(hipgauge_add_gpu_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "SIMULATED" "NAME;GPUS" "COMMAND")
  list(POP_FRONT arg_COMMAND program)
  if(HIPGAUGE_PLATFORM STREQUAL "nvidia")
    if(NOT arg_SIMULATED)
      add_test(NAME ${arg_NAME} COMMAND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/with-gpu.sh --nvidia
        $<TARGET_FILE:${program}> ${arg_COMMAND})
      set_tests_properties(${arg_NAME} PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)
    endif()
    return()
  endif()
  add_dependencies(${program} simhsa)
  add_test(NAME ${arg_NAME} COMMAND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/with-gpu.sh
    $<IF:$<BOOL:${arg_SIMULATED}>,--simulated,--amd> $<TARGET_FILE:simhsa>
    $<TARGET_FILE:${program}> ${arg_COMMAND})
  set_tests_properties(${arg_NAME} PROPERTIES LABELS gpu)
  if(arg_GPUS)
    set_tests_properties(${arg_NAME} PROPERTIES ENVIRONMENT SIMHSA_GPUS=${arg_GPUS})
  endif()
endfunction()

if(HIPGAUGE_PLATFORM STREQUAL "nvidia")
  return()
endif()

find_package(hip CONFIG REQUIRED)
get_target_property(runtimes hip::amdhip64 LOCATION)

# hipgauge_hip6 stands in for hipgauge::hip at link time. The older headers work against it.
if(HIPGAUGE_HIP6_ROOT)
  set(hip6 ${HIPGAUGE_HIP6_ROOT}/lib/libamdhip64.so.6)
  if(NOT EXISTS ${hip6})
    message(FATAL_ERROR "HIPGAUGE_HIP6_ROOT is set, but there is no ${hip6}.")
  endif()
  # conda-forge's build needs the libstdc++ that comes with it.
  file(GLOB its_libstdcxx ${HIPGAUGE_HIP6_ROOT}/lib/libstdc++.so.6)
  add_library(hipgauge_hip6 INTERFACE)
  target_link_libraries(hipgauge_hip6 INTERFACE
    hipgauge::model ${hip6} ${its_libstdcxx} ${CMAKE_DL_LIBS})
  target_compile_definitions(hipgauge_hip6 INTERFACE __HIP_PLATFORM_AMD__)
  target_include_directories(hipgauge_hip6 SYSTEM INTERFACE ${hip_INCLUDE_DIRS})
  # The compiled library's archive, without its link to the first runtime.
  add_library(hipgauge_hip6_compiled INTERFACE)
  target_link_libraries(hipgauge_hip6_compiled INTERFACE
    $<TARGET_FILE:hipgauge_compiled> hipgauge::compiled_model hipgauge_hip6)
  add_dependencies(hipgauge_hip6_compiled hipgauge_compiled)
  list(APPEND runtimes ${hip6})
endif()

execute_process(COMMAND ${CMAKE_NM} --dynamic --undefined-only ${runtimes}
  OUTPUT_VARIABLE imported COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " hsa_[a-z0-9_]+" stand_ins "${imported}")
list(REMOVE_DUPLICATES stand_ins)
list(TRANSFORM stand_ins REPLACE " (.+)" "SIMHSA_UNIMPLEMENTED(\\1)")
list(JOIN stand_ins "\n" stand_ins)
configure_file(unimplemented.cpp.in unimplemented.cpp @ONLY)

find_path(HIPGAUGE_HSA_INCLUDE_DIR hsa/hsa.h HINTS ${hip_INCLUDE_DIRS} REQUIRED)
add_library(simhsa SHARED agents.cpp executables.cpp memory.cpp queues.cpp signals.cpp system.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/unimplemented.cpp)
target_include_directories(simhsa SYSTEM PRIVATE ${HIPGAUGE_HSA_INCLUDE_DIR})
target_link_libraries(simhsa PRIVATE hipgauge_warnings Threads::Threads)
target_compile_options(simhsa PRIVATE -O0)
target_link_options(simhsa PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(simhsa PROPERTIES OUTPUT_NAME hsa-runtime64 SOVERSION 1)
