find_package(SQLite3 REQUIRED)
hipgauge_add_cli_test(trace SOURCES trace_test.cpp LIBRARIES SQLite::SQLite3)
