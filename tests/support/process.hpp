#pragma once

#include <string>
#include <vector>

namespace hipgauge::test {

struct Outcome {
  int status = 0;  ///< The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
};

struct RunOptions {
  std::string input = {};                     ///< Standard input.
  std::vector<std::string> environment = {};  ///< "NAME=value", on top of ours.
  std::string directory = {};
};

/// Runs a program, with no shell.
Outcome run(const std::vector<std::string>& command, const RunOptions& options = {});

/// Runs a program that must succeed, and returns its standard output.
std::string runOrThrow(const std::vector<std::string>& command, const RunOptions& options = {});

/// Runs the hipgauge command. The test must depend on `hipgauge_cli`.
Outcome runCli(std::vector<std::string> arguments, const RunOptions& options = {});

/// The lines that `hipgauge SUBCOMMAND FILE` shows on a terminal of that many columns.
std::vector<std::string> linesOnTerminal(std::size_t width, const std::string& subcommand,
                                         const std::string& file);

}  // namespace hipgauge::test
