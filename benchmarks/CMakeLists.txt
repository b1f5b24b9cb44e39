find_package(benchmark REQUIRED)

# The reader beside comgr and LLVM's tools. It borrows the tests' helpers and libraries.
if(HIPGAUGE_BUILD_TESTS AND HIPGAUGE_PLATFORM STREQUAL "amd")
  find_package(amd_comgr CONFIG REQUIRED)
  find_library(HIPGAUGE_ROCSPARSE librocsparse.so.0.1 REQUIRED)
  add_executable(reader_benchmark reader_benchmark.cpp
    ../tests/support/files.cpp ../tests/support/process.cpp)
  target_include_directories(reader_benchmark PRIVATE ../tests)
  target_link_libraries(reader_benchmark PRIVATE
    hipgauge::model hipgauge_warnings benchmark::benchmark amd_comgr)
  target_compile_definitions(reader_benchmark PRIVATE
    HIPGAUGE_CLI="$<TARGET_FILE:hipgauge_cli>"
    HIPGAUGE_ROCRAND="${HIPGAUGE_ROCRAND}" HIPGAUGE_ROCSPARSE="${HIPGAUGE_ROCSPARSE}")
  add_dependencies(reader_benchmark hipgauge_cli)
endif()
add_subdirectory(launch)
add_subdirectory(runtime)
