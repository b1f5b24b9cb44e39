hipgauge_add_cli_test(header
  SOURCES
    header_test.cpp
)
