target_sources(hipgauge_cli PRIVATE
  baseline.cpp
  baseline_layout.cpp
  check.cpp
  diff.cpp
  figures.cpp
  findings_output.cpp
  fixes.cpp
  gate_flags.cpp
  limits.cpp
  markdown.cpp)
