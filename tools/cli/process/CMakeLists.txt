target_sources(hipgauge_cli PRIVATE
  compile.cpp
  compiler_command.cpp
  job_pool.cpp
  process.cpp)
