hipgauge_add_cli_test(process
  SOURCES
    compile_test.cpp
)
