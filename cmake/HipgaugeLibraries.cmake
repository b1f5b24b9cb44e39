# The header-only targets: hipgauge::model, hipgauge::storage and, with HIP, hipgauge::hipgauge.
find_package(Threads REQUIRED)

add_library(hipgauge_model INTERFACE)
add_library(hipgauge::model ALIAS hipgauge_model)
set_target_properties(hipgauge_model PROPERTIES EXPORT_NAME model)
target_compile_features(hipgauge_model INTERFACE cxx_std_17)
target_include_directories(hipgauge_model INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(hipgauge_model INTERFACE Threads::Threads)

find_package(zstd CONFIG QUIET)
find_package(ZLIB QUIET)
option(HIPGAUGE_WITH_ZSTD "Read bundles compressed with zstd" ${zstd_FOUND})
option(HIPGAUGE_WITH_ZLIB "Read bundles compressed with zlib" ${ZLIB_FOUND})
if(HIPGAUGE_WITH_ZSTD)
  find_package(zstd CONFIG REQUIRED)
  target_compile_definitions(hipgauge_model INTERFACE HIPGAUGE_WITH_ZSTD)
  target_link_libraries(hipgauge_model INTERFACE zstd::libzstd_shared)
endif()
if(HIPGAUGE_WITH_ZLIB)
  find_package(ZLIB REQUIRED)
  target_compile_definitions(hipgauge_model INTERFACE HIPGAUGE_WITH_ZLIB)
  target_link_libraries(hipgauge_model INTERFACE ZLIB::ZLIB)
endif()

find_package(nlohmann_json 3.9 QUIET)
if(TARGET nlohmann_json::nlohmann_json)
  add_library(hipgauge_storage INTERFACE)
  add_library(hipgauge::storage ALIAS hipgauge_storage)
  target_link_libraries(hipgauge_storage INTERFACE hipgauge_model nlohmann_json::nlohmann_json)
endif()

if(TARGET hipgauge::hip)
  add_library(hipgauge_hipgauge INTERFACE)
  add_library(hipgauge::hipgauge ALIAS hipgauge_hipgauge)
  target_link_libraries(hipgauge_hipgauge INTERFACE hipgauge_model hipgauge::hip ${CMAKE_DL_LIBS})
endif()
