set(HIPGAUGE_NODE_PATH "" CACHE PATH "The node_modules folder that holds playwright-core")
if(NOT HIPGAUGE_TEST_EXTRAS)
  return()
endif()

find_program(HIPGAUGE_NODE node REQUIRED)
find_program(HIPGAUGE_CHROMIUM NAMES chromium chromium-browser google-chrome REQUIRED)
find_library(HIPGAUGE_ROCSPARSE librocsparse.so.0.1 REQUIRED)
add_test(NAME report_in_browser COMMAND ${CMAKE_COMMAND} -E env
  NODE_PATH=${HIPGAUGE_NODE_PATH} HIPGAUGE=$<TARGET_FILE:hipgauge_cli> CLANG=${HIPGAUGE_CLANG}
  CHROMIUM=${HIPGAUGE_CHROMIUM} ROCSPARSE=${HIPGAUGE_ROCSPARSE}
  SCREENSHOTS=${CMAKE_CURRENT_BINARY_DIR}
  ${HIPGAUGE_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/browser_test.cjs)
