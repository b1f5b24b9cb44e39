# Where a compiler's own files are. Each compiler is asked, since the program on PATH may be a
# wrapper script or ccache, which lies nowhere near them.

# The folder of the llvm-readelf, lld and other tools that belong to <clang>.
function(hipgauge_llvm_tools_folder result clang)
  execute_process(COMMAND ${clang} -print-prog-name=llvm-readelf
    OUTPUT_VARIABLE tool OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT IS_ABSOLUTE "${tool}")
    message(FATAL_ERROR "${clang} has no llvm-readelf. tools/packages.sh lists Debian's packages.")
  endif()
  cmake_path(GET tool PARENT_PATH folder)
  set(${result} ${folder} PARENT_SCOPE)
endfunction()

# The folder in which <nvcc> finds <header>.
function(hipgauge_cuda_header_folder result nvcc header)
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/header_probe.cu)
  file(WRITE ${probe} "#include <${header}>\n")
  execute_process(COMMAND ${nvcc} -M ${probe} OUTPUT_VARIABLE rule ERROR_VARIABLE errors)
  string(REPLACE "\\\n" " " rule "${rule}")
  separate_arguments(files UNIX_COMMAND "${rule}")
  list(FILTER files INCLUDE REGEX "/${header}$")
  if(NOT files)
    message(FATAL_ERROR "${nvcc} finds no ${header}.\n${errors}")
  endif()
  list(GET files 0 file)
  cmake_path(GET file PARENT_PATH folder)
  set(${result} ${folder} PARENT_SCOPE)
endfunction()
