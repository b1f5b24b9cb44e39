hipgauge_add_cli_test(input
  SOURCES
    pattern_test.cpp
)
