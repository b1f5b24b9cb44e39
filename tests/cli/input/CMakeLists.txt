hipgauge_add_cli_test(input
  SOURCES
    loader_test.cpp
    pattern_test.cpp
)
