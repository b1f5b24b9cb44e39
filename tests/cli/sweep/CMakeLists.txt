hipgauge_add_cli_test(sweep
  SOURCES
    sweep_test.cpp
)
