#pragma once

// The little of HIP that these kernels need, so that any clang compiles them for any target.
#define KERNEL __attribute__((global))
#define DEVICE __attribute__((device))

struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, decltype(sizeof 0), void*);

template <class T>
KERNEL void fill(T* out, int value) {
  out[0] = static_cast<T>(value);
}
