target_sources(hipgauge_cli PRIVATE
  gate_common.cpp)
