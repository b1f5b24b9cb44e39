find_package(benchmark REQUIRED)
option(HIPGAUGE_BENCHMARK_HEADER_ONLY "Also build the runtime and reader benchmarks header-only" OFF)

# The reader beside comgr and LLVM's tools. It borrows the tests' helpers and libraries.
function(_add_reader_benchmark name library)
  add_executable(${name} reader_benchmark.cpp)
  target_link_libraries(${name} PRIVATE
    ${library} benchmark_support hipgauge_warnings hipgauge_allow_counter benchmark::benchmark amd_comgr)
  target_compile_definitions(${name} PRIVATE
    HIPGAUGE_ROCRAND="${HIPGAUGE_ROCRAND}" HIPGAUGE_ROCSPARSE="${HIPGAUGE_ROCSPARSE}")
  add_dependencies(${name} hipgauge_cli)
endfunction()

if(HIPGAUGE_BUILD_TESTS AND HIPGAUGE_PLATFORM STREQUAL "amd")
  find_package(amd_comgr CONFIG REQUIRED)
  find_library(HIPGAUGE_ROCSPARSE librocsparse.so.0.1 REQUIRED)
  add_library(benchmark_support STATIC ../tests/support/files.cpp ../tests/support/process.cpp)
  target_include_directories(benchmark_support PUBLIC ../tests)
  target_compile_definitions(benchmark_support PUBLIC HIPGAUGE_CLI="$<TARGET_FILE:hipgauge_cli>")
  target_compile_options(benchmark_support PRIVATE -O0)
  set_target_properties(benchmark_support PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  _add_reader_benchmark(reader_benchmark hipgauge::compiled_model)
  if(HIPGAUGE_BENCHMARK_HEADER_ONLY)
    _add_reader_benchmark(reader_benchmark_header_only hipgauge::model)
  endif()
endif()
add_subdirectory(launch)
add_subdirectory(runtime)
