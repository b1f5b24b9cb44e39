#pragma once

#include <string>
#include <vector>

#include "flags/command.hpp"
#include "input/kernel_filter.hpp"
#include "input/loaded_kernel.hpp"
#include "input/read_input.hpp"

// How every subcommand turns `PATH... [--kernel PATTERN] [--target TARGET]` into kernels.
namespace hipgauge::cli {

void addPathsFlag(Command& command, std::vector<std::string>& paths);

/// `--kernel` and `--target`.
void addFilterFlags(Command& command, KernelFilter& filter);

/// What some paths held, and the kernels that a filter selects there. Moving it keeps every
/// `LoadedKernel` valid.
class LoadedInputs {
 public:
  LoadedInputs() = default;
  /// A bad file does not stop the rest. Nothing is printed, so threads may load side by side.
  LoadedInputs(const std::vector<std::string>& paths, const KernelFilter& filter);
  LoadedInputs(LoadedInputs&&) = default;
  LoadedInputs& operator=(LoadedInputs&&) = default;
  LoadedInputs(const LoadedInputs&) = delete;
  LoadedInputs& operator=(const LoadedInputs&) = delete;
  ~LoadedInputs() = default;

  /// One for each path.
  [[nodiscard]] const std::vector<Input>& inputs() const { return inputs_; }
  /// In the order of the paths, then of each file.
  [[nodiscard]] const std::vector<LoadedKernel>& kernels() const { return kernels_; }

  /// For a listing, which shows what it can: prints all that was left out. Returns `exitBadInput`
  /// if a file was bad, a pattern matched nothing, or no kernel is left.
  [[nodiscard]] int reportProblems() const;

  /// For a gate, which must not pass on what it has not seen: throws if a file was bad.
  [[nodiscard]] std::vector<detail::KernelRecord> records() const;
  /// Warns of what `records()` leaves out.
  void printWarnings() const;

 private:
  void keepNameMatches(const std::vector<std::string>& patterns);

  std::vector<Input> inputs_;
  std::vector<LoadedKernel> kernels_;
  std::vector<std::string> unmatchedPatterns_;  ///< A message for each.
  bool hasKernelsForTarget_ = false;
};

/// `records()`, with the warnings printed.
std::vector<detail::KernelRecord> readRecords(const std::vector<std::string>& paths,
                                              const KernelFilter& filter);

/// Warns of kernels whose descriptor allocates registers that their metadata does not own up to.
void warnOfUnderstatedRegisters(const std::vector<LoadedKernel>& kernels);

}  // namespace hipgauge::cli
