# The simulated HSA runtime, and the functions that run a test on it or on a real GPU.
set(HIPGAUGE_HIP6_ROOT "" CACHE PATH "A second HIP runtime, version 6, to run the GPU tests on")
set(HIPGAUGE_HIP7_ROOT "" CACHE PATH "Debian's packages of HIP 7, unpacked, to run the GPU tests on")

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
  # A fault in a runtime's thread can leave the rest waiting.
  set_tests_properties(${arg_NAME} PROPERTIES LABELS gpu TIMEOUT 600)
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
  # As a flag, since CMake would warn that the folder hides some of the system's libraries.
  string(JOIN , libraries -Wl ${hip6} ${its_libstdcxx} -rpath=${HIPGAUGE_HIP6_ROOT}/lib)
  target_link_libraries(hipgauge_hip6 INTERFACE hipgauge::model ${libraries} ${CMAKE_DL_LIBS})
  target_compile_definitions(hipgauge_hip6 INTERFACE __HIP_PLATFORM_AMD__)
  target_include_directories(hipgauge_hip6 SYSTEM INTERFACE ${hip_INCLUDE_DIRS})
  # The compiled library's archives, in the order that GNU ld needs, without the first runtime.
  add_library(hipgauge_hip6_compiled INTERFACE)
  target_link_libraries(hipgauge_hip6_compiled INTERFACE
    $<TARGET_FILE:hipgauge_compiled> $<TARGET_FILE:hipgauge_compiled_model>
    hipgauge::compiled_model hipgauge_hip6)
  add_dependencies(hipgauge_hip6_compiled hipgauge_compiled)
  list(APPEND runtimes ${hip6})
endif()

# hipgauge_hip7 brings HIP 7's own headers, so the bodies that call HIP are built again for it. Its
# programs start under the newer C library that it came with.
if(HIPGAUGE_HIP7_ROOT)
  set(hip7_lib ${HIPGAUGE_HIP7_ROOT}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
  set(hip7 ${hip7_lib}/libamdhip64.so.7)
  file(GLOB its_loader ${hip7_lib}/ld-linux*.so.*)
  if(NOT EXISTS ${hip7} OR NOT its_loader)
    message(FATAL_ERROR "HIPGAUGE_HIP7_ROOT is set, but ${hip7_lib} lacks HIP 7 or ld-linux.")
  endif()
  add_library(hipgauge_hip7 INTERFACE)
  target_compile_definitions(hipgauge_hip7 INTERFACE __HIP_PLATFORM_AMD__)
  target_include_directories(hipgauge_hip7 SYSTEM INTERFACE ${HIPGAUGE_HIP7_ROOT}/usr/include)
  target_link_libraries(hipgauge_hip7 INTERFACE hipgauge::model -Wl,${hip7} ${CMAKE_DL_LIBS})
  target_link_options(hipgauge_hip7 INTERFACE
    LINKER:--dynamic-linker=${its_loader},-rpath=${hip7_lib},--disable-new-dtags
    LINKER:--allow-shlib-undefined)

  set(bodies ${CMAKE_CURRENT_BINARY_DIR}/hip7_bodies.cpp)
  file(CONFIGURE OUTPUT ${bodies} CONTENT
    "#include <hipgauge/runtime/impl/all.hpp>\n#include <hipgauge/tuning/impl/all.hpp>\n")
  add_library(hipgauge_hip7_compiled STATIC ${bodies})
  target_compile_options(hipgauge_hip7_compiled PRIVATE -O0)
  target_link_libraries(hipgauge_hip7_compiled
    PUBLIC hipgauge::compiled_model hipgauge_hip7 PRIVATE hipgauge_warnings)
  set_target_properties(hipgauge_hip7_compiled PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  list(APPEND runtimes ${hip7})
elseif(HIPGAUGE_TEST_EXTRAS)
  add_test(NAME runtime_hip7 COMMAND ${CMAKE_COMMAND} -E echo
    "Skipped: the tests on HIP 7 need its packages, and HIPGAUGE_HIP7_ROOT is not set.")
  set_tests_properties(runtime_hip7 PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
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
