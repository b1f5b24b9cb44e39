#include "process/compiler_command.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <hipgauge/remarks/detail/log_line.hpp>
#include <hipgauge/remarks/detail/remark_line.hpp>

namespace hipgauge::cli {
namespace {

using detail::hasPrefix;
using detail::mentions;
using detail::remarkFlag;

/// Whether the compiler takes clang's flags. A build's launcher also sees its g++ and nvcc lines.
bool runsClang(const CommandLine& command) {
  const char* platform = std::getenv("HIP_PLATFORM");
  const bool forNvidia = platform != nullptr && std::string_view(platform) == "nvidia";
  for (auto word = command.begin(); word != command.end() && !hasPrefix(*word, "-"); ++word) {
    const std::string program = std::filesystem::path(*word).filename().string();
    if (mentions(program, "clang")) return true;
    if (mentions(program, "hipcc")) return !forNvidia;
  }
  return hasFlagLike(command, {"--offload-arch=", "--amdgpu-target="});
}

}  // namespace

bool isSourceFile(const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension().string();
  return !extension.empty() && mentions(" .cpp .hip .cu .cc .cxx ", " " + extension + " ");
}

bool hasFlagLike(const CommandLine& command, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(command.begin(), command.end(), [&](const std::string& word) {
    return std::any_of(prefixes.begin(), prefixes.end(),
                       [&](std::string_view prefix) { return hasPrefix(word, prefix); });
  });
}

std::set<std::string> targetsOf(const CommandLine& command) {
  std::set<std::string> targets;
  for (const std::string& word : command) {
    if (!hasFlagLike({word},
                     {"--offload-arch=", "--amdgpu-target=", "--cuda-gpu-arch=", "-mcpu=gfx"}))
      continue;
    for (std::size_t at = word.find('='); at != std::string::npos;) {
      const std::size_t end = word.find(',', at + 1);
      targets.insert(word.substr(at + 1, end - at - 1));
      at = end;
    }
  }
  return targets;
}

std::string outputOf(const CommandLine& command) {
  std::string named;
  std::string source;
  for (std::size_t i = 1; i < command.size(); ++i) {
    const std::string& word = command[i];
    if ((word == "-o" || word == "--output") && i + 1 < command.size()) {
      named = command[++i];
    } else if (hasPrefix(word, "--output=")) {
      named = word.substr(word.find('=') + 1);
    } else if (hasPrefix(word, "-o") &&
               !hasFlagLike({word}, {"-offload-", "-objc", "-object-file-name", "-opt-"})) {
      named = word.substr(2);
    } else if (isSourceFile(word)) {
      source = word;
    }
  }
  if (!named.empty()) return named;
  const bool compilesOnly = std::find(command.begin(), command.end(), "-c") != command.end();
  return compilesOnly ? std::filesystem::path(source).stem().string() + ".o" : "a.out";
}

CommandLine withRemarks(CommandLine command, bool colour) {
  if (!runsClang(command)) return command;
  // With -Werror, a flag that an assembler step does not use would fail the build.
  CommandLine flags{"--start-no-unused-arguments", std::string(remarkFlag),
                    "--end-no-unused-arguments"};
  if (colour && !hasFlagLike(command, {"-fcolor-", "-fno-color-", "-fdiagnostics-color",
                                       "-fno-diagnostics-color"})) {
    flags.insert(flags.begin() + 1, "-fcolor-diagnostics");
  }
  command.insert(std::find(command.begin(), command.end(), "--"), flags.begin(), flags.end());
  return command;
}

}  // namespace hipgauge::cli
