// A FIR filter that keeps its coefficients in registers: one more tap is one more register.
constexpr int taps = 16;

extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 1024))) void firFilter(
    const float* coefficients, const float* input, float* output, int rows) {
  const int column =
      static_cast<int>(__builtin_amdgcn_workgroup_id_x() * 1024 + __builtin_amdgcn_workitem_id_x());
  float weights[taps];
#pragma unroll
  for (int tap = 0; tap < taps; ++tap) weights[tap] = coefficients[column * taps + tap];

  const float* samples = input + static_cast<long>(column) * (rows + taps);
  for (int row = 0; row < rows; ++row) {
    float sum = 0;
#pragma unroll
    for (int tap = 0; tap < taps; ++tap) sum += weights[tap] * samples[row + tap];
    output[static_cast<long>(column) * rows + row] = sum;
  }
}
