target_sources(hipgauge_cli PRIVATE
  sweep_report.cpp)
