target_sources(hipgauge_cli PRIVATE
  csv.cpp
  kernel_json.cpp
  kernel_listing.cpp
  kernel_sort.cpp
  occupancy_json.cpp
  table.cpp
  terminal.cpp)
