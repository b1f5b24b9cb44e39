# A project that uses hipgauge by the ROUTE that routes.sh chooses.
cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

if(ROUTE STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(hipgauge GIT_REPOSITORY ${HIPGAUGE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(hipgauge)
elseif(ROUTE STREQUAL "subdirectory")
  add_subdirectory(hipgauge)
else()
  find_package(hipgauge 1.0 REQUIRED COMPONENTS model ${COMPONENTS})
  find_package(hipgauge REQUIRED) # A second call must do no harm.
endif()

set(OFFLINE_LIBRARY compiled_model CACHE STRING "")
set(MAIN_LIBRARY compiled CACHE STRING "")

add_executable(offline offline.cpp)
target_link_libraries(offline PRIVATE hipgauge::${OFFLINE_LIBRARY})
if(CMAKE_DISABLE_FIND_PACKAGE_hip)
  return()
endif()

hipgauge_add_code_object(saxpy SOURCES saxpy.hip TARGETS ${GPU_TARGETS})
add_executable(main_job main_job.cpp)
target_link_libraries(main_job PRIVATE hipgauge::${MAIN_LIBRARY} saxpy)

if(TARGET hipgauge::cli)
  add_custom_target(inspect ALL COMMAND hipgauge::cli inspect saxpy.hsaco > inspect.txt)
  add_dependencies(inspect saxpy)
endif()
