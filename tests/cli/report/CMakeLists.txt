set(HIPGAUGE_NODE_PATH "" CACHE PATH "The node_modules folder that holds playwright-core")
if(NOT HIPGAUGE_TEST_EXTRAS)
  return()
endif()

find_program(HIPGAUGE_NODE node REQUIRED)
find_program(HIPGAUGE_CHROMIUM NAMES chromium chromium-browser google-chrome REQUIRED)
add_test(NAME cli_report COMMAND ${CMAKE_COMMAND} -E env
  NODE_PATH=${HIPGAUGE_NODE_PATH} HIPGAUGE=$<TARGET_FILE:hipgauge_cli> CLANG=${HIPGAUGE_CLANG}
  CHROMIUM=${HIPGAUGE_CHROMIUM} ROCSPARSE=${HIPGAUGE_ROCSPARSE} ROCRAND=${HIPGAUGE_ROCRAND}
  SCREENSHOTS=${CMAKE_CURRENT_BINARY_DIR}
  ${HIPGAUGE_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/browser_test.cjs)
set_tests_properties(cli_report PROPERTIES COST 30)
