// MLIR turns this into a gpu.binary, and that into an array.
module attributes {gpu.container_module} {
  gpu.module @kernels [#rocdl.target<chip = "gfx942">] {
    llvm.func @from_mlir(%out: !llvm.ptr, %value: f32) attributes {gpu.kernel, rocdl.kernel} {
      llvm.store %value, %out : f32, !llvm.ptr
      llvm.return
    }
  }
}
