if(NOT HIPGAUGE_INSTALL OR NOT TARGET hipgauge_cli)
  return()
endif()

hipgauge_add_code_object(packaging_saxpy
  SOURCES ${PROJECT_SOURCE_DIR}/examples/saxpy/saxpy.hip TARGETS ${HIPGAUGE_GPU_TARGETS})
get_target_property(hsaco packaging_saxpy HIPGAUGE_CODE_OBJECT)

set(routes install no-hip fetch subdirectory pkg-config copy)
if(EXISTS /etc/debian_version)
  list(APPEND routes cpack)
endif()
foreach(route IN LISTS routes)
  string(REPLACE - _ name packaging_${route})
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/routes.sh ${route}
    ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} $<TARGET_FILE:simhsa> ${hsaco}
    "${HIPGAUGE_GPU_TARGETS}")
endforeach()
