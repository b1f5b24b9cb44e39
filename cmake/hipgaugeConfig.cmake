# find_package(hipgauge [COMPONENTS model storage hipgauge compiled_model compiled cli])
# A component is a target.
if(CMAKE_VERSION VERSION_LESS 3.21)
  set(hipgauge_FOUND FALSE)
  set(hipgauge_NOT_FOUND_MESSAGE "hipgauge needs CMake 3.21 or later.")
  return()
endif()
cmake_policy(VERSION 3.21)

# HIP's own package stops the configure under some compilers, so it is left alone unless wanted.
set(_hipgauge_without_hip FALSE)
if(hipgauge_FIND_COMPONENTS AND NOT "hipgauge" IN_LIST hipgauge_FIND_COMPONENTS
    AND NOT "compiled" IN_LIST hipgauge_FIND_COMPONENTS)
  set(_hipgauge_without_hip TRUE)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/HipgaugeCompiled.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/HipgaugeDependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/HipgaugeHip.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/HipgaugeCodeObject.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/HipgaugeGate.cmake)

if(NOT TARGET hipgauge::model)
  include(${CMAKE_CURRENT_LIST_DIR}/hipgaugeTargets.cmake)
  _hipgauge_link_model(hipgauge::model)
endif()
_hipgauge_add_layers()
if(CMAKE_CXX_COMPILER_LOADED)
  _hipgauge_add_compiled()
endif()

foreach(_hipgauge_component IN LISTS hipgauge_FIND_COMPONENTS)
  if(TARGET hipgauge::${_hipgauge_component})
    set(hipgauge_${_hipgauge_component}_FOUND TRUE)
  elseif(hipgauge_FIND_REQUIRED_${_hipgauge_component})
    set(hipgauge_FOUND FALSE)
    string(CONCAT hipgauge_NOT_FOUND_MESSAGE "There is no hipgauge::${_hipgauge_component}. "
      "hipgauge::hipgauge needs HIP, hipgauge::storage needs nlohmann-json, and hipgauge::cli "
      "needs an install made with HIPGAUGE_BUILD_CLI.")
  endif()
endforeach()
