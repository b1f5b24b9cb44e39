hipgauge_add_code_object(saxpy_kernels SOURCES saxpy.hip TARGETS ${HIPGAUGE_GPU_TARGETS})
