#[[
hipgauge_add_gate(<target>
  [MAX_REGS <n>] [MAX_SPILLS <n>] [MAX_VGPR_SPILLS <n>] [MAX_SCRATCH <bytes>] [MAX_SHARED <bytes>]
  [MIN_WAVES <n>] [BLOCK <threads>] [DYNAMIC_SHARED <bytes>]
  [KERNEL <pattern>] [GPU_TARGET <pattern>] [EXCLUDE <glob>...]
  [BASELINE <file>] [STRICT]
  [MARKDOWN <file>]
  [NAME <name>])                    default: <target>_gate; needed for a target's second gate

Runs `hipgauge check`, with the flags of these names, on a code object from
hipgauge_add_code_object(), a program or a library. While the check fails, so does the default
build, and the build of everything that links <target>.

With BASELINE, building <name>_update writes the kernels' present figures to that file.
#]]
function(hipgauge_add_gate target)
  set(limits MAX_REGS MAX_SPILLS MAX_VGPR_SPILLS MAX_SCRATCH MAX_SHARED MIN_WAVES)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STRICT"
    "${limits};BLOCK;DYNAMIC_SHARED;KERNEL;GPU_TARGET;BASELINE;MARKDOWN;NAME" "EXCLUDE")
  set(call "hipgauge_add_gate(${target})")
  # Release 1.0 had no gate on NVIDIA, so a project there may have no command, and must still build.
  if(HIPGAUGE_PLATFORM STREQUAL "nvidia" AND NOT TARGET hipgauge::cli)
    message(WARNING "${call}: nothing is checked, since hipgauge lacks HIPGAUGE_BUILD_CLI=ON.")
    return()
  endif()
  _hipgauge_require_command("${call}")
  _hipgauge_binaries_of(binaries "${call}" "${target}")
  if(NOT DEFINED arg_NAME)
    set(arg_NAME ${target}_gate)
  endif()

  set(check hipgauge::cli check ${binaries})
  set(checks_something ${arg_BASELINE})
  foreach(keyword IN LISTS limits ITEMS BLOCK DYNAMIC_SHARED KERNEL GPU_TARGET)
    if(DEFINED arg_${keyword})
      string(TOLOWER ${keyword} flag)
      string(REPLACE "gpu_" "" flag ${flag})
      string(REPLACE "_" "-" flag ${flag})
      # In one word with its flag, a pattern's `*` matches no file if a shell sees it.
      list(APPEND check "--${flag}=${arg_${keyword}}")
      if(keyword IN_LIST limits)
        set(checks_something TRUE)
      endif()
    endif()
  endforeach()
  foreach(glob IN LISTS arg_EXCLUDE)
    list(APPEND check "--exclude=${glob}")
  endforeach()
  if(NOT checks_something)
    message(FATAL_ERROR "${call}: give a limit, such as MAX_SPILLS 0, or a BASELINE.")
  endif()

  set(baseline "")
  if(DEFINED arg_BASELINE)
    cmake_path(ABSOLUTE_PATH arg_BASELINE NORMALIZE)
    list(APPEND check --baseline ${arg_BASELINE})
    # A baseline that does not exist yet is no dependency: the check then says how to write it.
    string(REGEX REPLACE "([][*?])" "[\\1]" baseline_pattern "${arg_BASELINE}")
    file(GLOB baseline CONFIGURE_DEPENDS ${baseline_pattern})
    add_custom_target(${arg_NAME}_update COMMAND ${check} --update
      COMMENT "Updating ${arg_BASELINE}" COMMAND_EXPAND_LISTS VERBATIM)
    add_dependencies(${arg_NAME}_update ${target})
  endif()
  if(arg_STRICT)
    list(APPEND check --strict)
  endif()
  if(DEFINED arg_MARKDOWN)
    cmake_path(ABSOLUTE_PATH arg_MARKDOWN BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    list(APPEND check --markdown ${arg_MARKDOWN})
  endif()

  # The stamp exists only while the last check passed, so a failed gate fails again.
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${arg_NAME}$<$<BOOL:$<CONFIG>>:.$<CONFIG>>.passed)
  add_custom_command(OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -E rm -f ${stamp}
    COMMAND ${check}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${binaries} ${baseline} hipgauge::cli
    COMMENT "Checking the kernels of ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${arg_NAME} ALL DEPENDS ${stamp})
  add_dependencies(${arg_NAME} ${target})

  # The gate waits for <target>, so those who link <target> reach it through a library of nothing.
  add_library(${arg_NAME}_passed INTERFACE)
  add_dependencies(${arg_NAME}_passed ${arg_NAME})
  set_property(TARGET ${target} APPEND PROPERTY
    INTERFACE_LINK_LIBRARIES $<BUILD_INTERFACE:${arg_NAME}_passed>)
endfunction()

#[[
hipgauge_add_kernel_header(<name>
  FROM <target>                     a code object or a library
  [HEADER <file name>]              default: <name>.hpp
  [NAMESPACE <namespace>]           default: kernels
  [KERNEL <pattern>] [GPU_TARGET <pattern>])

Runs `hipgauge header` whenever <target> changes. <name> is an interface library: link it to include
the header, which has each kernel's constexpr KernelAttributes:

  static_assert(hipgauge::occupancy(device, kernels::gfx942::gemm, 256).wavesPerSimd >= 2);
#]]
function(hipgauge_add_kernel_header name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FROM;HEADER;NAMESPACE;KERNEL;GPU_TARGET" "")
  set(call "hipgauge_add_kernel_header(${name})")
  _hipgauge_require_command("${call}")
  _hipgauge_binaries_of(binaries "${call}" "${arg_FROM}")
  if(NOT DEFINED arg_HEADER)
    set(arg_HEADER ${name}.hpp)
  endif()
  set(flags "")
  if(DEFINED arg_NAMESPACE)
    list(APPEND flags "--namespace=${arg_NAMESPACE}")
  endif()
  if(DEFINED arg_KERNEL)
    list(APPEND flags "--kernel=${arg_KERNEL}")
  endif()
  if(DEFINED arg_GPU_TARGET)
    list(APPEND flags "--target=${arg_GPU_TARGET}")
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.dir/include$<$<BOOL:$<CONFIG>>:/$<CONFIG>>)
  add_custom_command(OUTPUT ${folder}/${arg_HEADER}
    COMMAND hipgauge::cli header ${binaries} ${flags} -o ${folder}/${arg_HEADER}
    DEPENDS ${binaries} hipgauge::cli
    COMMENT "Writing the attributes of ${arg_FROM} to ${arg_HEADER}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${name} INTERFACE ${folder}/${arg_HEADER})
  add_dependencies(${name} ${arg_FROM})
  target_include_directories(${name} SYSTEM INTERFACE $<BUILD_INTERFACE:${folder}>)
  target_link_libraries(${name} INTERFACE hipgauge::model)
endfunction()

# Checks the caller's parsed arguments, and that the command is there to run.
function(_hipgauge_require_command call)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${call}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${call}: no value after ${arg_KEYWORDS_MISSING_VALUES}")
  elseif(NOT TARGET hipgauge::cli)
    message(FATAL_ERROR
      "${call} needs the hipgauge command. Build or install hipgauge with HIPGAUGE_BUILD_CLI=ON.")
  endif()
endfunction()

# The files that hold a target's kernels.
function(_hipgauge_binaries_of result call target)
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "${call}: '${target}' is no target.")
  endif()
  get_target_property(type ${target} TYPE)
  get_target_property(code_object ${target} HIPGAUGE_CODE_OBJECT)
  if(code_object)
    set(${result} ${code_object} PARENT_SCOPE)
  elseif(type STREQUAL "OBJECT_LIBRARY")
    set(${result} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)
  elseif(type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
    message(FATAL_ERROR "${call}: '${target}' is no code object, program or compiled library.")
  else()
    set(${result} $<TARGET_FILE:${target}> PARENT_SCOPE)
  endif()
endfunction()
