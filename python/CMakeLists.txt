find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(hipgauge_python STABLE_ABI NB_SUPPRESS_WARNINGS
  src/arguments.cpp src/casters.cpp src/kernels.cpp src/launch.cpp src/model.cpp src/module.cpp
  src/remarks.cpp src/value.cpp)
target_link_libraries(hipgauge_python PRIVATE hipgauge::compiled_model hipgauge_warnings)
# Another module in the process may hold another hipgauge.
target_link_options(hipgauge_python PRIVATE LINKER:--exclude-libs,ALL)
if(TARGET hipgauge::storage)
  target_compile_definitions(hipgauge_python PRIVATE HIPGAUGE_PYTHON_WITH_STORAGE)
else()
  message(WARNING "nlohmann-json was not found, so the package will refuse usage files.")
endif()

# The build folder holds the whole package, so that PYTHONPATH=build/python imports it.
set(package ${CMAKE_CURRENT_BINARY_DIR}/hipgauge)
set_target_properties(hipgauge_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
foreach(file __init__.py _types.py py.typed)
  configure_file(hipgauge/${file} ${package}/${file} COPYONLY)
endforeach()
nanobind_add_stub(hipgauge_python_stub MODULE hipgauge._core OUTPUT ${package}/_core.pyi
  PYTHON_PATH ${CMAKE_CURRENT_BINARY_DIR} DEPENDS hipgauge_python)

if(SKBUILD)
  install(TARGETS hipgauge_python LIBRARY DESTINATION hipgauge)
  install(FILES ${package}/_core.pyi DESTINATION hipgauge)
endif()
if(HIPGAUGE_BUILD_TESTS AND TARGET hipgauge_cli)
  add_subdirectory(tests)
endif()
