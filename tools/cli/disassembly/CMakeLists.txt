target_sources(hipgauge_cli PRIVATE
  control_flow.cpp
  disassembler.cpp
  exec_masks.cpp
  explanation.cpp
  explanation_output.cpp
  instruction.cpp
  liveness.cpp
  traffic.cpp)
