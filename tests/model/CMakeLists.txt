hipgauge_add_test(model
  SOURCES answers_test.cpp properties_test.cpp published_test.cpp tables_test.cpp)
target_compile_options(model_test PRIVATE -fsanitize=undefined -fno-sanitize-recover=all)
target_link_options(model_test PRIVATE -fsanitize=undefined)

hipgauge_add_test(llvm_oracle SOURCES llvm_oracle_test.cpp)

if(HIPGAUGE_NVCC)
  cmake_path(GET HIPGAUGE_NVCC PARENT_PATH nvcc_bin)
  find_file(HIPGAUGE_CUDA_OCCUPANCY_H cuda_occupancy.h REQUIRED NO_DEFAULT_PATH
    PATHS ${nvcc_bin}/../include ${nvcc_bin}/../targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
  cmake_path(GET HIPGAUGE_CUDA_OCCUPANCY_H PARENT_PATH cuda_include)
  hipgauge_add_test(cuda_oracle SOURCES cuda_oracle_test.cpp)
  target_include_directories(cuda_oracle_test SYSTEM PRIVATE ${cuda_include})
endif()

find_library(HIPGAUGE_ROCRAND librocrand.so.1.1 REQUIRED)
hipgauge_add_test(occupancy_command
  SOURCES ../cli/occupancy_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  DEFINITIONS HIPGAUGE_ROCRAND="${HIPGAUGE_ROCRAND}"
  DEPENDS hipgauge_cli)
