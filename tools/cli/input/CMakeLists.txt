target_sources(hipgauge_cli PRIVATE
  inputs.cpp
  kernel_query.cpp)
