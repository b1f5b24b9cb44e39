# The warnings that hipgauge's own programs are built with. They never reach a user's targets.
set(HIPGAUGE_WARNINGS -Wall -Wextra -Wpedantic -Wconversion)
if(HIPGAUGE_WERROR)
  list(APPEND HIPGAUGE_WARNINGS -Werror)
endif()
add_library(hipgauge_warnings INTERFACE)
target_compile_options(hipgauge_warnings INTERFACE ${HIPGAUGE_WARNINGS})

# Boost.Test and Google Benchmark use __COUNTER__. A target of its own, so that the flag comes after
# -Wpedantic.
add_library(hipgauge_allow_counter INTERFACE)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
  target_compile_options(hipgauge_allow_counter INTERFACE -Wno-c2y-extensions)
endif()
