# The library's targets, for a build from source.
include(${CMAKE_CURRENT_LIST_DIR}/HipgaugeCompiled.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/HipgaugeDependencies.cmake)

add_library(hipgauge_model INTERFACE)
add_library(hipgauge::model ALIAS hipgauge_model)
set_target_properties(hipgauge_model PROPERTIES EXPORT_NAME model)
target_compile_features(hipgauge_model INTERFACE cxx_std_17)
# As a dependency, our headers should not answer to the application's warning flags.
if(NOT PROJECT_IS_TOP_LEVEL)
  set(_system SYSTEM)
endif()
target_include_directories(hipgauge_model ${_system} INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

_hipgauge_link_model(hipgauge_model)
_hipgauge_add_layers()
_hipgauge_add_compiled()
if(NOT TARGET hipgauge::hipgauge)
  message(STATUS "hipgauge: HIP was not found, so there is hipgauge::model but no hipgauge::hipgauge")
endif()
