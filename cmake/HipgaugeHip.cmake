# Finds HIP. Where it is found, hipgauge::hip is the target to link.
if(NOT TARGET hipgauge::hip)
  find_package(hip CONFIG QUIET PATHS $ENV{ROCM_PATH} /opt/rocm)
  if(TARGET hip::host)
    add_library(hipgauge::hip INTERFACE IMPORTED GLOBAL)
    target_link_libraries(hipgauge::hip INTERFACE hip::host)
  endif()
endif()
