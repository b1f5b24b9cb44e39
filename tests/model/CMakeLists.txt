hipgauge_add_test(model SOURCES tables_test.cpp)
