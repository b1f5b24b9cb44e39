#include "input/truncation.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <charconv>
#include <csignal>
#include <cstdint>
#include <string_view>

#include "flags/command.hpp"

// All of this runs in a signal handler, so it allocates nothing.
namespace hipgauge::cli {
namespace {

using Line = std::array<char, 8192>;

/// The file in a line of /proc/self/maps, if its range holds `address`. Otherwise empty.
std::string_view fileInLine(std::string_view line, std::uintptr_t address) {
  const char* const end = line.data() + line.size();
  std::uintptr_t first = 0;
  std::uintptr_t last = 0;
  const char* const dash = std::from_chars(line.data(), end, first, 16).ptr;
  if (dash != end) std::from_chars(dash + 1, end, last, 16);
  const std::size_t path = line.find('/');
  if (address < first || address >= last || path == std::string_view::npos) return {};
  return line.substr(path);
}

std::string_view fileMappedAt(std::uintptr_t address, Line& line) {
  const int maps = ::open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  std::size_t size = 0;
  for (char c = 0; ::read(maps, &c, 1) == 1;) {
    if (c != '\n') {
      if (size < line.size()) line[size++] = static_cast<unsigned char>(c) < ' ' ? '?' : c;
      continue;
    }
    const std::string_view file = fileInLine({line.data(), size}, address);
    if (!file.empty()) return file;
    size = 0;
  }
  return "an input";
}

void onBusError(int /*signal*/, siginfo_t* info, void* /*context*/) {
  // Several threads may be reading the file.
  static std::atomic_flag taken = ATOMIC_FLAG_INIT;
  while (taken.test_and_set()) ::pause();
  Line line{};
  for (const std::string_view part :
       {std::string_view("hipgauge: error: "),
        fileMappedAt(reinterpret_cast<std::uintptr_t>(info->si_addr), line),
        std::string_view(": cannot read: it was truncated while it was being read, or its disk "
                         "failed\n")}) {
    if (::write(STDERR_FILENO, part.data(), part.size()) < 0) break;
  }
  ::_exit(exitBadInput);
}

}  // namespace

void reportTruncatedInputs() {
  struct sigaction action{};
  action.sa_sigaction = onBusError;
  action.sa_flags = SA_SIGINFO;
  ::sigaction(SIGBUS, &action, nullptr);
}

}  // namespace hipgauge::cli
