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

bool hasFlag(const CommandLine& command, std::initializer_list<std::string_view> flags) {
  return std::find_first_of(command.begin(), command.end(), flags.begin(), flags.end()) !=
         command.end();
}

/// What a compile with no `-o` puts after its source's stem. Empty if it links.
std::string defaultExtension(const CommandLine& command) {
  if (hasFlag(command, {"-cubin", "--cubin"})) return ".cubin";
  if (hasFlag(command, {"-fatbin", "--fatbin"})) return ".fatbin";
  return hasFlag(command, {"-c", "--compile", "-dc", "--device-c"}) ? ".o" : "";
}

}  // namespace

Compiler compilerOf(const CommandLine& command) {
  const char* platform = std::getenv("HIP_PLATFORM");
  const bool forNvidia = platform != nullptr && std::string_view(platform) == "nvidia";
  for (auto word = command.begin(); word != command.end() && !hasPrefix(*word, "-"); ++word) {
    const std::string program = std::filesystem::path(*word).filename().string();
    if (mentions(program, "clang")) return Compiler::clang;
    if (mentions(program, "hipcc")) return forNvidia ? Compiler::nvcc : Compiler::clang;
    if (hasPrefix(program, "nvcc") && !isSourceFile(program)) return Compiler::nvcc;
  }
  return hasFlagLike(command, {"--offload-arch=", "--amdgpu-target="}) ? Compiler::clang
                                                                       : Compiler::other;
}

bool asksForPtxasReport(const CommandLine& command) {
  bool forPtxas = false;
  for (const std::string& word : command) {
    const bool namesPtxas = hasFlagLike({word}, {"-Xptxas", "--ptxas-options", "-Xcuda-ptxas"});
    if ((forPtxas || namesPtxas) && mentions(word, "-v")) return true;
    forPtxas = namesPtxas && !mentions(word, "=");
  }
  return hasFlag(command, {"-res-usage", "--resource-usage", "-v", "--verbose"});
}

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
    if (hasFlag({word}, {"-o", "--output", "--output-file"}) && i + 1 < command.size()) {
      named = command[++i];
    } else if (hasFlagLike({word}, {"--output=", "--output-file="})) {
      named = word.substr(word.find('=') + 1);
    } else if (hasPrefix(word, "-o") &&
               !hasFlagLike({word}, {"-offload-", "-objc", "-object-file-name", "-opt-", "-optf",
                                     "-odir", "-optix"})) {
      named = word.substr(2);
    } else if (isSourceFile(word)) {
      source = word;
    }
  }
  if (!named.empty()) return named;
  const std::string extension = defaultExtension(command);
  return extension.empty() ? "a.out" : std::filesystem::path(source).stem().string() + extension;
}

CommandLine withRemarks(CommandLine command, bool colour) {
  const Compiler compiler = compilerOf(command);
  if (compiler == Compiler::nvcc && !asksForPtxasReport(command)) {
    command.emplace_back("-Xptxas=-v");
  }
  if (compiler != Compiler::clang) return command;
  // With -Werror, a flag that an assembler step does not use would fail the build.
  CommandLine flags{"--start-no-unused-arguments", std::string(remarkFlag),
                    "--end-no-unused-arguments"};
  if (hasFlagLike(command, {"--offload-arch=sm_", "--cuda-gpu-arch=sm_"})) {
    flags.insert(flags.begin() + 1, {"-Xcuda-ptxas", "-v"});
  }
  if (colour && !hasFlagLike(command, {"-fcolor-", "-fno-color-", "-fdiagnostics-color",
                                       "-fno-diagnostics-color"})) {
    flags.insert(flags.begin() + 1, "-fcolor-diagnostics");
  }
  command.insert(std::find(command.begin(), command.end(), "--"), flags.begin(), flags.end());
  return command;
}

}  // namespace hipgauge::cli
