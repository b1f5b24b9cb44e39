#include "process/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <hipgauge/detail/file_descriptor.hpp>
#include <hipgauge/storage/detail/text_file.hpp>

extern "C" char** environ;  // NOLINT: POSIX leaves this declaration to the application

namespace hipgauge::cli {
namespace {

using detail::FileDescriptor;
using detail::fileError;

/// A pipe from a child to a handler. With no handler there is no pipe.
class OutputPipe {
 public:
  explicit OutputPipe(OutputHandler handler) : handler_(std::move(handler)) {
    std::array<int, 2> ends{-1, -1};
    if (handler_ && ::pipe(ends.data()) != 0) {
      throw fileError("a pipe", "open", errno);
    }
    reader_ = FileDescriptor(ends[0]);
    writer_ = FileDescriptor(ends[1]);
    for (const int end : ends) {
      ::fcntl(end, F_SETFD, FD_CLOEXEC);
    }
  }

  [[nodiscard]] int writer() const noexcept { return writer_.get(); }
  void closeWriter() noexcept { writer_.close(); }
  [[nodiscard]] pollfd request() const noexcept { return {reader_.get(), POLLIN, 0}; }

  /// Hands on what is there to read, if `poll` found something.
  void serve(const pollfd& polled) {
    if (polled.revents == 0) {
      return;
    }
    std::array<char, 16384> buffer{};
    const ssize_t size = ::read(reader_.get(), buffer.data(), buffer.size());
    if (size > 0) {
      handler_({buffer.data(), static_cast<std::size_t>(size)});
    } else if (size == 0 || errno != EINTR) {
      reader_.close();
    }
  }

 private:
  OutputHandler handler_;
  FileDescriptor reader_;
  FileDescriptor writer_;
};

}  // namespace

InterruptGuard::InterruptGuard() noexcept {
  pending() = 0;
  struct sigaction action{};
  action.sa_handler = [](int number) { pending() = number; };
  for (auto& [number, previous] : saved_) {
    ::sigaction(number, nullptr, &previous);
    if (number != SIGHUP || previous.sa_handler != SIG_IGN) {  // nohup must keep working
      ::sigaction(number, &action, nullptr);
    }
  }
}

InterruptGuard::~InterruptGuard() {
  for (const auto& [number, previous] : saved_) {
    ::sigaction(number, &previous, nullptr);
  }
}

volatile std::sig_atomic_t& InterruptGuard::pending() noexcept {
  static volatile std::sig_atomic_t number = 0;
  return number;
}

pid_t spawn(CommandLine command, const SpawnOptions& options) {
  std::vector<char*> arguments;
  for (std::string& word : command) {
    arguments.push_back(word.data());
  }
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawnattr_init(&attributes);
  if (options.output >= 0) {
    ::posix_spawn_file_actions_adddup2(&actions, options.output, STDOUT_FILENO);
  }
  if (options.errors >= 0) {
    ::posix_spawn_file_actions_adddup2(&actions, options.errors, STDERR_FILENO);
  }
  if (options.detached) {
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  }
  pid_t child = 0;
  const int failure = ::posix_spawnp(&child, command.at(0).c_str(), &actions, &attributes,
                                     arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw fileError(command[0], "run", failure);
  }
  return child;
}

bool hasEnded(pid_t child) noexcept {
  siginfo_t info{};
  return ::waitid(P_PID, static_cast<id_t>(child), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

Termination reap(pid_t child) noexcept {
  int status = 0;
  while (::waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) {
      return {1, 0};
    }
  }
  return WIFSIGNALED(status) ? Termination{128 + WTERMSIG(status), WTERMSIG(status)}
                             : Termination{WEXITSTATUS(status), 0};
}

Termination runStreaming(const CommandLine& command, OutputHandler onOutput,
                         OutputHandler onErrors) {
  OutputPipe output(std::move(onOutput));
  OutputPipe errors(std::move(onErrors));
  const InterruptGuard guard;
  const pid_t child = spawn(command, {output.writer(), errors.writer(), false});
  output.closeWriter();
  errors.closeWriter();
  // The end of the pipes is not awaited: a cache server that the child starts may keep them open.
  for (bool done = false; !done;) {
    if (const int signal = InterruptGuard::pending(); signal != 0) {
      InterruptGuard::pending() = 0;
      ::kill(child, signal);
    }
    const bool ended = hasEnded(child);
    std::array<pollfd, 2> polled{output.request(), errors.request()};
    const int patienceMs = polled[0].fd < 0 && polled[1].fd < 0 ? 1 : 50;
    done = ::poll(polled.data(), polled.size(), ended ? 0 : patienceMs) == 0 && ended;
    output.serve(polled[0]);
    errors.serve(polled[1]);
  }
  return reap(child);
}

}  // namespace hipgauge::cli
