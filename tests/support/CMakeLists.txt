add_library(hipgauge_test_support STATIC files.cpp main.cpp process.cpp)
target_include_directories(hipgauge_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(hipgauge_test_support PUBLIC
  hipgauge::model hipgauge_warnings hipgauge_allow_counter Boost::unit_test_framework)
target_compile_definitions(hipgauge_test_support PUBLIC
  BOOST_TEST_DYN_LINK
  HIPGAUGE_CLI="${PROJECT_BINARY_DIR}/hipgauge"
  HIPGAUGE_CLANG="${HIPGAUGE_CLANG}"
  HIPGAUGE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Tests spend their time compiling, not running.
target_compile_options(hipgauge_test_support PUBLIC -O0)

# Parsing these is most of a test's compile time. None of hipgauge's headers belongs here, since
# tests differ in its switches. GCC gains little once nlohmann-json is among them.
target_precompile_headers(hipgauge_test_support PRIVATE
  <boost/test/unit_test.hpp> <filesystem> <functional> <mutex> <optional> <random> <thread>
  $<$<CXX_COMPILER_ID:Clang>:<nlohmann/json.hpp$<ANGLE-R>>)
target_link_libraries(hipgauge_test_support PRIVATE nlohmann_json::nlohmann_json)
# It names the test module before it includes Boost.Test.
set_source_files_properties(main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

# hipgauge_add_test_library(<name> STATIC|OBJECT <source>...): code that tests share.
function(hipgauge_add_test_library name)
  add_library(${name} ${ARGN})
  target_link_libraries(${name} PUBLIC hipgauge_test_support)
  target_precompile_headers(${name} REUSE_FROM hipgauge_test_support)
endfunction()

# hipgauge_add_test(<name> SOURCES ... [LIBRARIES ...] [DEFINITIONS ...] [DEPENDS ...]
#                   [HEADER_ONLY] [SANITIZE <list>] [COST <seconds>] [NO_CTEST])
# Builds <name>_test with Boost.Test and, unless NO_CTEST, runs it as the test <name>. It links the
# compiled library, unless it is HEADER_ONLY or SANITIZE has to reach the library's bodies.
# ctest starts the tests of highest COST first.
function(hipgauge_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HEADER_ONLY;NO_CTEST" "SANITIZE;COST"
    "SOURCES;LIBRARIES;DEFINITIONS;DEPENDS")
  set(target ${name}_test)
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE hipgauge_test_support ${arg_LIBRARIES})
  target_compile_definitions(${target} PRIVATE ${arg_DEFINITIONS})
  if(arg_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${arg_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${target} PRIVATE -fsanitize=${arg_SANITIZE})
  elseif(NOT arg_HEADER_ONLY)
    target_link_libraries(${target} PRIVATE hipgauge::compiled_model)
  endif()
  # A precompiled header serves only the sanitizers that leave the preprocessor alone.
  if(NOT arg_SANITIZE MATCHES address)
    target_precompile_headers(${target} REUSE_FROM hipgauge_test_support)
  endif()
  if(arg_DEPENDS)
    add_dependencies(${target} ${arg_DEPENDS})
  endif()
  if(NOT arg_NO_CTEST)
    add_test(NAME ${name} COMMAND ${target})
    if(arg_COST)
      set_tests_properties(${name} PROPERTIES COST ${arg_COST})
    endif()
  endif()
endfunction()
