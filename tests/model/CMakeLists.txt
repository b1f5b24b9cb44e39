hipgauge_add_test(model
  SOURCES answers_test.cpp properties_test.cpp published_test.cpp tables_test.cpp)
target_compile_options(model_test PRIVATE -fsanitize=undefined -fno-sanitize-recover=all)
target_link_options(model_test PRIVATE -fsanitize=undefined)

hipgauge_add_test(llvm_oracle SOURCES llvm_oracle_test.cpp)

if(HIPGAUGE_NVCC)
  hipgauge_cuda_header_folder(cuda_include ${HIPGAUGE_NVCC} cuda_occupancy.h)
  hipgauge_add_test(cuda_oracle SOURCES cuda_oracle_test.cpp)
  target_include_directories(cuda_oracle_test SYSTEM PRIVATE ${cuda_include})
endif()

hipgauge_add_test(occupancy_command
  SOURCES ../cli/occupancy_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  DEFINITIONS HIPGAUGE_ROCRAND="${HIPGAUGE_ROCRAND}"
  DEPENDS hipgauge_cli)
