#include "support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>

#include "support/files.hpp"

namespace hipgauge::test {

Outcome run(const std::vector<std::string>& command, const RunOptions& options) {
  const TempDir streams;
  const std::string in = streams.write("in", options.input);
  const std::string out = streams / "out";
  const std::string err = streams / "err";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);

  std::vector<std::string> words = {"env"};
  if (!options.directory.empty()) words.push_back("--chdir=" + options.directory);
  words.insert(words.end(), options.environment.begin(), options.environment.end());
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  pid_t child = 0;
  const int error = posix_spawnp(&child, "env", &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child) {
    throw std::runtime_error("cannot run " + command.front());
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), readFile(out),
          readFile(err)};
}

std::string runOrThrow(const std::vector<std::string>& command, const RunOptions& options) {
  Outcome outcome = run(command, options);
  if (outcome.status != 0) {
    throw std::runtime_error(command.front() + " failed:\n" + outcome.err + outcome.out);
  }
  return std::move(outcome.out);
}

Outcome runCli(std::vector<std::string> arguments, const RunOptions& options) {
  arguments.insert(arguments.begin(), HIPGAUGE_CLI);
  return run(arguments, options);
}

std::vector<std::string> linesOnTerminal(std::size_t width, const std::string& subcommand,
                                         const std::string& file) {
  // Without -onlcr, a terminal would end each line with a carriage return.
  return splitLines(runOrThrow(
      {"script", "-qec", R"(stty -onlcr cols "$WIDTH"; "$CLI" "$SUB" "$FILE")", "/dev/null"},
      {"",
       {"WIDTH=" + std::to_string(width), std::string("CLI=") + HIPGAUGE_CLI, "SUB=" + subcommand,
        "FILE=" + file, "NO_COLOR=1", "SHELL=/bin/sh"}}));
}

}  // namespace hipgauge::test
