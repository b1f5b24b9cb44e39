target_sources(hipgauge_cli PRIVATE
  sweep.cpp
  sweep_report.cpp
  sweep_selection.cpp)
