hipgauge_add_test(usage SOURCES usage_test.cpp LIBRARIES hipgauge::storage)
