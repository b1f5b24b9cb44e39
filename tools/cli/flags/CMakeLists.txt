target_sources(hipgauge_cli PRIVATE
  command.cpp
  numbers.cpp)
