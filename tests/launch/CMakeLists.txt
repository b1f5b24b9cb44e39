hipgauge_add_test(launch
  SOURCES launch_properties_test.cpp select_launch_test.cpp tuning_cache_test.cpp
    tuning_logic_test.cpp ../cli/launch_test.cpp
  LIBRARIES hipgauge::storage
  DEFINITIONS HIPGAUGE_ROCRAND="${HIPGAUGE_ROCRAND}"
  DEPENDS hipgauge_cli)
target_compile_options(launch_test PRIVATE -fsanitize=undefined -fno-sanitize-recover=all)
target_link_options(launch_test PRIVATE -fsanitize=undefined)
