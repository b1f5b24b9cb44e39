#!/usr/bin/env bash
# Builds one file of every kind that the reader knows, with real compilers.
# Usage: make_samples.sh FOLDER LLVM_BIN CLANG_15 CLANG_19 NVCC; each of the last three may be "none".
set -euo pipefail
sources=$(cd "$(dirname "$0")/sources" && pwd)
llvm=$2 clang15=$3 clang19=$4 nvcc=$5
mkdir -p "$1"
cd "$1"
rm -f ./*.a

hip_flags=(-x hip -O2 -nogpulib -nogpuinc -fPIC -Wno-deprecated)
bare=(--cuda-device-only --no-gpu-bundle-output)
targets=(--offload-arch=gfx90a:xnack- --offload-arch=gfx1100)
first=$sources/first.hip second=$sources/second.hip
hip() { "$llvm/clang++" "${hip_flags[@]}" "$@"; }
amdgcn() { "$llvm/clang" -target amdgcn-amd-amdhsa "$@"; }

# Code objects
with_listing() { # VERSION FLAG...
  hip "$first" "${bare[@]}" -mcode-object-version="$1" "${@:2}" -o "v$1.co"
  hip "$first" "${bare[@]}" -mcode-object-version="$1" "${@:2}" -S -o "v$1.s"
}
with_listing 4 --offload-arch=gfx906:sramecc-:xnack+
with_listing 5 --offload-arch=gfx1030 -mcumode -mwavefrontsize64
with_listing 6 --offload-arch=gfx11-generic
hip "$sources/names.hip" "${bare[@]}" --offload-arch=gfx942 -std=c++20 -o names.co
hip "$sources/padded.hip" "${bare[@]}" --offload-arch=gfx942 -o padded.co
amdgcn -mcpu=gfx942 "$sources/handwritten.s" -o handwritten.co
amdgcn -mcpu=gfx942 -c "$sources/handwritten.s" -o handwritten.o
amdgcn -mcpu=gfx942 -O2 -nogpulib -cl-kernel-arg-info -c "$sources/typed.cl" -o relocatable.o
"$llvm/ld.lld" -shared relocatable.o handwritten.o -o two-notes.co
"$llvm/llvm-objcopy" --strip-all v5.co stripped.co
"$llvm/llvm-objcopy" --strip-sections v5.co sectionless.co
amdgcn -mcpu=gfx942 -c -x assembler /dev/null -o no-note.o

# Bundles and host binaries
hip "$first" "${targets[@]}" --cuda-device-only -o bundle.hsaco
hip "$first" "${targets[@]}" --cuda-device-only --offload-compress -o compressed-v3.hsaco
COMPRESSED_BUNDLE_FORMAT_VERSION=2 \
  hip "$first" "${targets[@]}" --cuda-device-only --offload-compress -o compressed-v2.hsaco
hip "$first" "${targets[@]}" -c -o first.o
hip "$second" "${targets[@]}" --cuda-device-only -o second.hsaco
hip "$second" "${targets[@]}" --cuda-device-only --gpu-bundle-output -S -o bundle.s
hip "$second" "${targets[@]}" -c --offload-compress -o a-second-object-with-a-long-name.o
echo 'int main() {}' | "$llvm/clang" -x c -fPIC -c - -o host-only.o
objects=(first.o a-second-object-with-a-long-name.o)
link=("$llvm/ld.lld" --unresolved-symbols=ignore-all -e 0)
"${link[@]}" -shared "${objects[@]}" -o plain-then-compressed.so
"${link[@]}" "${objects[1]}" "${objects[0]}" -o compressed-then-plain
"$llvm/llvm-objcopy" --strip-all plain-then-compressed.so stripped.so
"$llvm/llvm-objcopy" --strip-sections plain-then-compressed.so sectionless.so

# Code in a program's data, at odd addresses
carry() { # FILE...: assembly that holds them
  printf '.data\n'
  printf '.byte 1\n.incbin "%s"\n' "$@"
}
carry v5.co | "$llvm/clang" -x assembler -c - -o embedded.o
"${link[@]}" embedded.o "${objects[1]}" -o embedded-and-linked

# Windows
hip "$second" "${targets[@]}" --target=x86_64-pc-windows-msvc -fno-PIC -c -o windows.obj
hip "$second" "${targets[@]}" --target=aarch64-pc-windows-msvc -fno-PIC --offload-compress -c -o windows-arm.obj
carry v5.co | "$llvm/clang" --target=x86_64-pc-windows-msvc -x assembler -c - -o embedded.obj
link_windows() { "$llvm/lld-link" /force:unresolved /nodefaultlib /noimplib "$@" 2>/dev/null; }
link_windows /dll /noentry windows.obj /out:windows.dll
link_windows /entry:hipLaunchKernel /subsystem:console windows.obj embedded.obj /out:windows.exe
"$llvm/llvm-lib" windows.obj /out:windows.lib

# The new offload driver
hip "$first" "${targets[@]}" --offload-new-driver -c -o new-driver.o
hip "$second" "${targets[@]}" --offload-new-driver -fgpu-rdc -c -o new-driver-rdc.o
"$llvm/clang++" --hip-link --offload-new-driver -fgpu-rdc "${targets[@]}" -nogpulib -no-hip-rt \
  -shared -nostdlib new-driver-rdc.o -o new-driver-linked.so
"$llvm/llvm-offload-binary" -o offload.bin \
  --image=file=v4.co,triple=amdgcn-amd-amdhsa,arch=gfx906:sramecc-:xnack+,kind=openmp \
  --image=file=v5.co,triple=amdgcn-amd-amdhsa,arch=gfx1030,kind=openmp
"$llvm/clang" -x c -c /dev/null -Xclang -fembed-offload-object=offload.bin -o offload.o

# What has no figures to read, until it is linked or at all
hip "$second" "${targets[@]}" -fgpu-rdc -c -o rdc.o
"$llvm/clang++" --hip-link -fgpu-rdc "${targets[@]}" -nogpulib -no-hip-rt -shared -nostdlib rdc.o \
  -o rdc-linked.so
"$llvm/clang" --target=spirv64 -c "$sources/typed.cl" -o module.spv
"$llvm/clang-offload-bundler" --type=o --output=with-spirv.hsaco \
  --targets=host-x86_64-unknown-linux-gnu,hip-spirv64-amd-amdhsa--amdgcnspirv,hipv4-amdgcn-amd-amdhsa--gfx1030 \
  --input=/dev/null --input=module.spv --input=v5.co
"$llvm/clang" --target=nvptx64-nvidia-cuda -march=sm_80 -nogpulib -S "$sources/typed.cl" -o module.ptx
"$llvm/clang" -target amdgcn-amd-amdpal -mcpu=gfx1030 -c -x assembler /dev/null -o pal.o

# Archives
"$llvm/llvm-ar" rc --format=gnu gnu.a host-only.o "${objects[@]}" rdc.o
"$llvm/llvm-ar" rc --format=bsd bsd.a "${objects[@]}"
"$llvm/llvm-ar" rc --thin thin.a host-only.o "${objects[@]}"

if [[ $clang15 != none ]]; then
  for version in 2 3; do
    "$clang15" "${hip_flags[@]}" "$first" "${bare[@]}" --offload-arch=gfx906:sramecc+:xnack- \
      -mcode-object-version=$version -o v$version.co
  done
  "$clang15" "${hip_flags[@]}" "$second" --cuda-device-only --offload-arch=gfx90a -o clang-15.hsaco
fi
if [[ $clang19 != none ]]; then
  "$clang19" "${hip_flags[@]}" "$second" "${targets[@]}" -c --offload-compress -o clang-19.o
  "$clang19" "${hip_flags[@]}" "$second" "${targets[@]}" --cuda-device-only -o clang-19.hsaco
fi
if [[ $nvcc != none ]]; then
  "$nvcc" -arch=compute_80 -ptx "$sources/small.cu" -o small.ptx
  "$nvcc" -arch=sm_90 -cubin small.ptx -o module.cubin
  "$nvcc" -arch=sm_80 -cubin -rdc=true small.ptx -o relocatable.cubin
  "$nvcc" -arch=sm_90 -fatbin -compress-mode=none small.ptx -o module.fatbin
  "$nvcc" -arch=sm_90 -fatbin -compress-mode=size -Xfatbin=-compress-all small.ptx -o zstd.fatbin
  "$nvcc" -arch=sm_90 -fatbin -compress-mode=speed -Xfatbin=-compress-all small.ptx -o lz4.fatbin
  "$llvm/llvm-objcopy" --add-section=.nv_fatbin=module.fatbin host-only.o cuda.o
  "${link[@]}" -shared host-only.o -o cuda-rdc.so
  "$llvm/llvm-objcopy" --add-section=__nv_relfatbin=zstd.fatbin cuda-rdc.so
  "$llvm/llvm-objcopy" --add-section=.nv_fatbin=lz4.fatbin cuda-rdc.so cuda-rdc-linked.so
  rm small.ptx
fi
