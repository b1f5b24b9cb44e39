# The warnings that hipgauge's own programs are built with. They never reach a user's targets.
set(HIPGAUGE_WARNINGS -Wall -Wextra -Wpedantic -Wconversion)
if(HIPGAUGE_WERROR)
  list(APPEND HIPGAUGE_WARNINGS -Werror)
endif()
add_library(hipgauge_warnings INTERFACE)
target_compile_options(hipgauge_warnings INTERFACE ${HIPGAUGE_WARNINGS})
