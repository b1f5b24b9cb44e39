option(HIPGAUGE_TEST_EXTRAS
  "Also test with more compilers, sanitizers, rocSPARSE, ccache and a browser" OFF)

find_package(Boost 1.70 REQUIRED COMPONENTS unit_test_framework)
find_package(nlohmann_json 3.9 REQUIRED)
find_program(HIPGAUGE_CLANG clang++-22 REQUIRED DOC "The clang that compiles the tests' kernels")

add_subdirectory(support)
add_subdirectory(model)
