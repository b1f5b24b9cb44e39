# A project whose build fails when a kernel spills or loses a wave. It needs no GPU.
#
#   cmake -S examples/gated_project -B build/gated && cmake --build build/gated
#
# Then raise `taps` in filter.hip to 48 or to 160, and build again.
cmake_minimum_required(VERSION 3.21)
project(gated_project LANGUAGES CXX)

find_package(hipgauge QUIET)
if(NOT hipgauge_FOUND)
  set(HIPGAUGE_BUILD_CLI ON)
  add_subdirectory(../.. hipgauge)
endif()

# filter.hip uses builtins in place of HIP's headers, so any clang that knows the targets will do.
find_program(KERNEL_COMPILER NAMES amdclang++ clang++-22 clang++-19 clang++
  HINTS /opt/rocm/bin REQUIRED)
hipgauge_add_code_object(filter SOURCES filter.hip TARGETS gfx90a gfx942
  COMPILER ${KERNEL_COMPILER} OPTIONS -nogpulib -nogpuinc)

# To accept a change: cmake --build build/gated --target filter_gate_update
hipgauge_add_gate(filter MAX_SPILLS 0 BASELINE baseline.json)

hipgauge_add_kernel_header(filter_attributes FROM filter)

add_executable(gated main.cpp)
target_link_libraries(gated PRIVATE filter filter_attributes)
