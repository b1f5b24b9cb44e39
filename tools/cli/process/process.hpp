#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Runs compilers on POSIX systems, never through a shell.
namespace hipgauge::cli {

/// A program and its arguments.
using CommandLine = std::vector<std::string>;

/// While it lives, signals that would end this process are noted instead, so that the children can
/// be ended first.
class InterruptGuard {
 public:
  InterruptGuard() noexcept;
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  InterruptGuard(InterruptGuard&&) = delete;
  InterruptGuard& operator=(InterruptGuard&&) = delete;
  ~InterruptGuard();

  /// The signal that arrived, or 0.
  static volatile std::sig_atomic_t& pending() noexcept;

 private:
  std::array<std::pair<int, struct sigaction>, 5> saved_{
      {{SIGINT, {}}, {SIGTERM, {}}, {SIGHUP, {}}, {SIGQUIT, {}}, {SIGPIPE, {}}}};
};

/// How a process ended.
struct Termination {
  int exitCode = 0;  ///< As a shell has it: 128 plus the signal, if one ended the process.
  int signal = 0;
};

struct SpawnOptions {
  int output = -1;        ///< The child's stdout, or -1 for ours.
  int errors = -1;        ///< The child's stderr, or -1 for ours.
  bool detached = false;  ///< In a process group of its own, with nothing on stdin.
};

/// Starts `command`, which is looked up in `PATH`.
pid_t spawn(CommandLine command, const SpawnOptions& options);

/// Whether `child` has ended. It stays unreaped, so its id cannot pass to another process.
bool hasEnded(pid_t child) noexcept;

/// Waits for `child`. A status that cannot be had counts as a failure.
Termination reap(pid_t child) noexcept;

using OutputHandler = std::function<void(std::string_view)>;

/// Runs `command` to its end, handing on its output as it comes. A stream with no handler is
/// shared with ours. A signal sent to us is passed to the child.
Termination runStreaming(const CommandLine& command, OutputHandler onOutput,
                         OutputHandler onErrors);

}  // namespace hipgauge::cli
