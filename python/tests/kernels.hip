#define KERNEL __attribute__((global))

namespace blas {

template <class T>
KERNEL __attribute__((amdgpu_flat_work_group_size(1, 256))) void gemm(T* values) {
  __attribute__((shared)) T tile[4096];
  tile[__builtin_amdgcn_workitem_id_x()] = values[0];
  __builtin_amdgcn_s_barrier();
  values[1] = tile[static_cast<int>(values[2])];
}

template KERNEL void gemm(float*);
template KERNEL void gemm(double*);

}  // namespace blas

// An array that is indexed at run time lives in scratch.
extern "C" KERNEL void lookup(int* values) {
  volatile int table[100];
  table[values[0]] = values[1];
  values[2] = table[values[3]];
}
