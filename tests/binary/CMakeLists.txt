if(NOT HIPGAUGE_WITH_ZSTD OR NOT HIPGAUGE_WITH_ZLIB)
  message(FATAL_ERROR "The tests need zstd and zlib. tools/packages.sh lists Debian's packages.")
endif()

set(definitions
  HIPGAUGE_SAMPLES="${CMAKE_CURRENT_BINARY_DIR}/samples"
  HIPGAUGE_LLVM_BIN="${llvm_bin}"
  HIPGAUGE_ROCRAND="${HIPGAUGE_ROCRAND}")
if(HIPGAUGE_TEST_EXTRAS)
  find_library(HIPGAUGE_ROCSPARSE librocsparse.so.0.1 REQUIRED)
  list(APPEND definitions HIPGAUGE_ROCSPARSE="${HIPGAUGE_ROCSPARSE}")
  set(required REQUIRED)
endif()
find_program(HIPGAUGE_CLANG_15 clang++-15 ${required})
find_program(HIPGAUGE_CLANG_19 clang++-19 ${required})
foreach(tool IN ITEMS CLANG_15 CLANG_19 NVCC)
  list(APPEND optional_tools "$<IF:$<BOOL:${HIPGAUGE_${tool}}>,${HIPGAUGE_${tool}},none>")
endforeach()

file(GLOB sample_sources sources/*)
add_custom_command(OUTPUT samples.stamp
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make_samples.sh samples ${llvm_bin} ${optional_tools}
  COMMAND ${CMAKE_COMMAND} -E touch samples.stamp
  DEPENDS make_samples.sh ${sample_sources}
  COMMENT "Building one binary of every kind" VERBATIM)
add_custom_target(binary_samples DEPENDS samples.stamp)

hipgauge_add_test(binary
  SOURCES bad_input_test.cpp containers_test.cpp descriptor_test.cpp loadable_test.cpp oracle.cpp
          table_test.cpp
  DEFINITIONS ${definitions}
  DEPENDS binary_samples)

hipgauge_add_test(inspect
  SOURCES ../cli/inspect_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  DEFINITIONS ${definitions}
  DEPENDS binary_samples hipgauge_cli)

hipgauge_add_test(uncompressed SOURCES uncompressed_test.cpp)

hipgauge_add_test(mutation
  SOURCES fuzz/exercise.cpp mutation_test.cpp
  DEFINITIONS ${definitions}
  DEPENDS binary_samples)
if(HIPGAUGE_TEST_EXTRAS)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(mutation_test PRIVATE ${sanitizers})
  target_compile_definitions(mutation_test PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(mutation_test PRIVATE ${sanitizers})
endif()

# Only kept compiling here. fuzz/run.sh links and runs them.
add_library(fuzzer_entry_points OBJECT fuzz/demangler_fuzzer.cpp fuzz/reader_fuzzer.cpp)
target_link_libraries(fuzzer_entry_points PRIVATE hipgauge::model hipgauge_warnings)
