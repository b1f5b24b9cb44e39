target_sources(hipgauge_cli PRIVATE
  header.cpp)
