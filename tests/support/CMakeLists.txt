add_library(hipgauge_test_support STATIC files.cpp main.cpp process.cpp)
target_include_directories(hipgauge_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(hipgauge_test_support PUBLIC
  hipgauge::model hipgauge_warnings Boost::unit_test_framework)
target_compile_definitions(hipgauge_test_support PUBLIC
  BOOST_TEST_DYN_LINK
  HIPGAUGE_CLI="${PROJECT_BINARY_DIR}/hipgauge"
  HIPGAUGE_CLANG="${HIPGAUGE_CLANG}"
  HIPGAUGE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Tests spend their time compiling, not running.
target_compile_options(hipgauge_test_support PUBLIC -O0)

# hipgauge_add_test(<name> SOURCES ... [LIBRARIES ...] [DEFINITIONS ...] [DEPENDS ...] [NO_CTEST])
# Builds <name>_test with Boost.Test and, unless NO_CTEST, runs it as the test <name>.
function(hipgauge_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_CTEST" "" "SOURCES;LIBRARIES;DEFINITIONS;DEPENDS")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE hipgauge_test_support ${arg_LIBRARIES})
  target_compile_definitions(${name}_test PRIVATE ${arg_DEFINITIONS})
  if(arg_DEPENDS)
    add_dependencies(${name}_test ${arg_DEPENDS})
  endif()
  if(NOT arg_NO_CTEST)
    add_test(NAME ${name} COMMAND ${name}_test)
  endif()
endfunction()
