# A compiler's files are found through a wrapper script too.
# usage: cmake -DCLANG=<program> [-DNVCC=<program>] -P toolchain_test.cmake
cmake_minimum_required(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/toolchain.cmake)

function(wrap result program)
  cmake_path(GET program FILENAME name)
  set(wrapper "${CMAKE_CURRENT_BINARY_DIR}/wrapped compilers/bin/${name}")
  file(WRITE ${wrapper} "#!/bin/sh\nexec '${program}' \"$@\"\n")
  file(CHMOD ${wrapper} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  set(${result} ${wrapper} PARENT_SCOPE)
endfunction()

wrap(clang ${CLANG})
hipgauge_llvm_tools_folder(folder ${clang})
execute_process(COMMAND ${CLANG} -dumpversion
  OUTPUT_VARIABLE version OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${folder}/llvm-readelf --version OUTPUT_VARIABLE banner)
if(NOT banner MATCHES "version ${version}")
  message(FATAL_ERROR "${folder} has no llvm-readelf ${version}.")
endif()

if(NOT NVCC)
  message("Skipped: the part for nvcc, which tools/run-tests.sh --all installs.")
  return()
endif()
wrap(nvcc ${NVCC})
hipgauge_cuda_header_folder(folder ${nvcc} cuda_occupancy.h)
if(NOT EXISTS ${folder}/cuda_occupancy.h)
  message(FATAL_ERROR "${folder} has no cuda_occupancy.h.")
endif()
