hipgauge_add_cli_test(why
  SOURCES why_test.cpp
  DEFINITIONS
    HIPGAUGE_LLVM_BIN="${llvm_bin}"
    $<$<BOOL:${HIPGAUGE_TEST_EXTRAS}>:HIPGAUGE_ROCSPARSE="${HIPGAUGE_ROCSPARSE}">
  COST 20
)
