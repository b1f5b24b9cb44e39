#pragma once

#include <hipgauge/storage/kernel_usage.hpp>
#include <vector>

namespace hipgauge {

/// Collects the usage of the kernels that this thread compiles while the recorder lives. The
/// compile step, however deep in the call stack, reports them with `UsageRecorder::record`.
/// Recorders nest, and each sees everything within its scope. Destroy one on the thread that made
/// it.
///
///     hipgauge::UsageRecorder recorder;
///     buildModel();  // calls UsageRecorder::record(usageOf(table)) after each compile
///     for (const hipgauge::KernelUsage& kernel : recorder.kernels()) report(kernel);
class UsageRecorder {
 public:
  UsageRecorder() noexcept : outer_(innermost()) { innermost() = this; }
  UsageRecorder(const UsageRecorder&) = delete;
  UsageRecorder& operator=(const UsageRecorder&) = delete;
  ~UsageRecorder() {
    for (UsageRecorder** link = &innermost(); *link != nullptr; link = &(*link)->outer_) {
      if (*link == this) {
        *link = outer_;
        break;
      }
    }
  }

  /// What has been recorded so far, in order.
  [[nodiscard]] const std::vector<KernelUsage>& kernels() const noexcept { return kernels_; }

  /// Gives `kernels` to each of this thread's recorders. With none, it does nothing.
  static void record(const std::vector<KernelUsage>& kernels) {
    for (UsageRecorder* open = innermost(); open != nullptr; open = open->outer_) {
      open->kernels_.insert(open->kernels_.end(), kernels.begin(), kernels.end());
    }
  }

 private:
  static UsageRecorder*& innermost() noexcept {
    static thread_local UsageRecorder* recorder = nullptr;
    return recorder;
  }

  UsageRecorder* outer_;
  std::vector<KernelUsage> kernels_;
};

}  // namespace hipgauge
