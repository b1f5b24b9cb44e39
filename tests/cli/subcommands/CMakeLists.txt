hipgauge_add_cli_test(subcommands
  SOURCES
    inspect_test.cpp
    launch_test.cpp
    occupancy_test.cpp
  LIBRARIES binary_samples
)
