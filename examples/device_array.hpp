// Device memory for the examples, tests and benchmarks. hipgauge itself does not manage memory.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

inline void mustSucceed(hipError_t status) {
  if (status != hipSuccess)
    throw std::runtime_error(std::string("HIP: ") + hipGetErrorName(status));
}

/// An array on the current device.
template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<T>& values) : size_(values.size()) {
    mustSucceed(hipMalloc(&memory_, size_ * sizeof(T)));
    assign(values);
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { static_cast<void>(hipFree(memory_)); }

  [[nodiscard]] T* data() const noexcept { return static_cast<T*>(memory_); }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  /// `values` must have `size()` elements.
  void assign(const std::vector<T>& values) const {
    mustSucceed(hipMemcpy(memory_, values.data(), size_ * sizeof(T), hipMemcpyHostToDevice));
  }

  /// Waits for the null stream, and copies the array back.
  [[nodiscard]] std::vector<T> toHost() const {
    std::vector<T> values(size_);
    mustSucceed(hipMemcpy(values.data(), memory_, size_ * sizeof(T), hipMemcpyDeviceToHost));
    return values;
  }

 private:
  void* memory_ = nullptr;
  std::size_t size_;
};
