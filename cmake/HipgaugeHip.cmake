# Finds HIP for AMD or for NVIDIA GPUs. Where it is found, hipgauge::hip is the target to link.
# The installed package includes this file too, so it asks for nothing and never fails when HIP is
# absent: hipgauge::model works without it.
#
#   HIPGAUGE_PLATFORM   amd or nvidia. The default is HIP_PLATFORM, as a variable or from the
#                       environment, and otherwise amd.
#   HIPGAUGE_CUDA_ROOT  For nvidia: the CUDA headers and libraries, if not in a usual place.

if(HIP_PLATFORM STREQUAL "nvidia" OR "$ENV{HIP_PLATFORM}" STREQUAL "nvidia")
  set(HIPGAUGE_PLATFORM nvidia CACHE STRING "HIP's platform: amd or nvidia")
else()
  set(HIPGAUGE_PLATFORM amd CACHE STRING "HIP's platform: amd or nvidia")
endif()
set_property(CACHE HIPGAUGE_PLATFORM PROPERTY STRINGS amd nvidia)

function(_hipgauge_find_hip_for_amd roots)
  if(NOT TARGET hip::host AND NOT _hipgauge_without_hip)
    find_package(hip CONFIG QUIET HINTS ${roots} PATHS /opt/rocm)
  endif()
  if(TARGET hip::host)
    add_library(hipgauge::hip INTERFACE IMPORTED GLOBAL)
    target_link_libraries(hipgauge::hip INTERFACE hip::host)
  endif()
endfunction()

# On NVIDIA, HIP is a set of headers over CUDA's runtime and driver.
function(_hipgauge_find_hip_for_nvidia roots)
  set(cuda_roots ${HIPGAUGE_CUDA_ROOT} ${CUDAToolkit_ROOT} $ENV{CUDA_PATH} /usr/local/cuda)
  set(target_folder targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
  find_path(HIPGAUGE_HIP_INCLUDE_DIR hip/nvidia_detail/nvidia_hip_runtime_api.h
    HINTS ${roots} PATHS /opt/rocm PATH_SUFFIXES include)
  find_path(HIPGAUGE_CUDA_INCLUDE_DIR cuda_runtime_api.h
    HINTS ${cuda_roots} PATH_SUFFIXES ${target_folder}/include include)
  if(NOT HIPGAUGE_HIP_INCLUDE_DIR OR NOT HIPGAUGE_CUDA_INCLUDE_DIR)
    return()
  endif()
  cmake_path(GET HIPGAUGE_CUDA_INCLUDE_DIR PARENT_PATH cuda)
  find_library(HIPGAUGE_CUDART_LIBRARY cudart_static HINTS ${cuda} PATH_SUFFIXES lib64 lib)
  find_library(HIPGAUGE_CUDA_DRIVER_LIBRARY cuda HINTS ${cuda} PATH_SUFFIXES lib64/stubs lib/stubs)
  if(NOT HIPGAUGE_CUDART_LIBRARY OR NOT HIPGAUGE_CUDA_DRIVER_LIBRARY)
    return()
  endif()

  # By name and not by path, so that the folder of the driver's stub stays out of the run path.
  cmake_path(GET HIPGAUGE_CUDA_DRIVER_LIBRARY PARENT_PATH driver_folder)
  add_library(hipgauge::hip INTERFACE IMPORTED GLOBAL)
  target_compile_definitions(hipgauge::hip INTERFACE __HIP_PLATFORM_NVIDIA__)
  target_include_directories(hipgauge::hip INTERFACE
    ${HIPGAUGE_HIP_INCLUDE_DIR} ${HIPGAUGE_CUDA_INCLUDE_DIR})
  target_link_libraries(hipgauge::hip INTERFACE
    ${HIPGAUGE_CUDART_LIBRARY} "-L${driver_folder}" cuda ${CMAKE_DL_LIBS} rt)
endfunction()

if(TARGET hipgauge::hip)
  return()
elseif(HIPGAUGE_PLATFORM STREQUAL "amd")
  _hipgauge_find_hip_for_amd("$ENV{HIP_PATH};$ENV{ROCM_PATH}")
elseif(HIPGAUGE_PLATFORM STREQUAL "nvidia")
  _hipgauge_find_hip_for_nvidia("$ENV{HIP_PATH};$ENV{ROCM_PATH}")
else()
  message(FATAL_ERROR "HIPGAUGE_PLATFORM is '${HIPGAUGE_PLATFORM}'; it must be amd or nvidia.")
endif()
