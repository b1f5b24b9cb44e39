target_sources(hipgauge_cli PRIVATE
  report_data.cpp)
