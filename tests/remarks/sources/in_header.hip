// Clang prints an include stack before the remarks of this template's first instance.
template <int N>
__attribute__((global, amdgpu_flat_work_group_size(1, 256))) void tile(float* p) {
  __attribute__((shared)) float staged[N];
  staged[__builtin_amdgcn_workitem_id_x()] = p[0];
  __builtin_amdgcn_s_barrier();
  p[1] = staged[static_cast<int>(p[2])];
#if defined(__gfx908__) || defined(__gfx90a__)
  asm volatile("" ::: "v41", "a9");  // 42 VGPRs and 10 AGPRs
#endif
}
