#pragma once

#include <initializer_list>
#include <set>
#include <string>
#include <string_view>

#include "process/process.hpp"

// What a compiler's command line says.
namespace hipgauge::cli {

/// Whose flags a command takes. A build's launcher also sees its g++ lines.
enum class Compiler { clang, nvcc, other };

Compiler compilerOf(const CommandLine& command);

/// Whether the command itself has ptxas print each kernel's figures.
bool asksForPtxasReport(const CommandLine& command);

bool isSourceFile(const std::string& path);

bool hasFlagLike(const CommandLine& command, std::initializer_list<std::string_view> prefixes);

/// The AMD targets that the command names.
std::set<std::string> targetsOf(const CommandLine& command);

/// The file that the command writes: the one after `-o`, or else the compiler's default.
std::string outputOf(const CommandLine& command);

/// The command with remarks switched on. `colour` keeps the colour that a pipe would switch off.
CommandLine withRemarks(CommandLine command, bool colour);

}  // namespace hipgauge::cli
