find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

add_executable(hipgauge_cli
  check.cpp
  command.cpp
  compile.cpp
  csv.cpp
  devices.cpp
  diff.cpp
  gate_common.cpp
  header.cpp
  inputs.cpp
  inspect.cpp
  json_writer.cpp
  kernel_json.cpp
  kernel_listing.cpp
  kernel_query.cpp
  kernel_sort.cpp
  launch.cpp
  main.cpp
  numbers.cpp
  occupancy.cpp
  occupancy_json.cpp
  remarks.cpp
  report.cpp
  report/report_data.cpp
  sweep.cpp
  sweep_report.cpp
  table.cpp
  terminal.cpp)
add_executable(hipgauge::cli ALIAS hipgauge_cli)
set_target_properties(hipgauge_cli PROPERTIES
  OUTPUT_NAME hipgauge EXPORT_NAME cli RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(hipgauge_cli PRIVATE hipgauge::storage hipgauge_warnings CLI11::CLI11 fmt::fmt)
# CLI11 is most of the command's compile time and none of its run time.
set_source_files_properties(command.cpp PROPERTIES COMPILE_OPTIONS -O0)

include(report/EmbedPage.cmake)
hipgauge_embed_report_page(hipgauge_cli)
