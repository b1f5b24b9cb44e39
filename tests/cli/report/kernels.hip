// Kernels for the report: one of each kind that it must rank, and names that are not markup.
#define KERNEL(bound) extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, bound))) void

KERNEL(256) lean() {}

KERNEL(256) gemm() { asm volatile("" ::: "v135"); }

KERNEL(256) tiled() {
  volatile __attribute__((shared)) char tile[32000];
  tile[__builtin_amdgcn_workitem_id_x()] = 1;
}

KERNEL(256) __attribute__((amdgpu_num_vgpr(24))) spilling(volatile float* data) {
  const unsigned lane = __builtin_amdgcn_workitem_id_x();
  float live[96];
#pragma unroll
  for (unsigned i = 0; i < 96; ++i) live[i] = data[lane + 64 * i];
#pragma unroll
  for (unsigned i = 0; i < 96; ++i) data[lane + 64 * i] = live[95 - i];
}

KERNEL(256) script() asm("</script><img src=x onerror=document.title='ran'><!--");
KERNEL(256) script() {}

KERNEL(256) quotes() asm("a'b&amp;c $& /*DATA*/ \xc3\xa9");
KERNEL(256) quotes() {}
