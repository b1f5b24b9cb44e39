#pragma once

#include <link.h>
#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

// From an address to the executable or library that holds it, and to that binary's file.
namespace hipgauge::detail {

inline constexpr const char* ownExecutable = "/proc/self/exe";

/// Where the dynamic loader found an executable or a library, and where it put it.
struct Placement {
  std::string path;
  std::uintptr_t base = 0;
  std::uintptr_t address = 0;      ///< Somewhere in its mapping.
  unsigned long long unloads = 0;  ///< Of any library, after which the same place may hold another.

  [[nodiscard]] bool isExecutable() const { return path == ownExecutable; }
};

/// How many libraries the process has unloaded.
inline unsigned long long unloadCount() noexcept {
  unsigned long long count = 0;
  const auto first = [](dl_phdr_info* binary, std::size_t /*size*/, void* data) {
    *static_cast<unsigned long long*>(data) = binary->dlpi_subs;
    return 1;
  };
  dl_iterate_phdr(first, &count);
  return count;
}

/// Like `dladdr`, which would search every symbol, and would call the executable by `argv[0]`.
inline Placement placementOf(const void* function) {
  struct Wanted {
    const char* path;
    Placement found;
  } wanted{"", {"", 0, reinterpret_cast<std::uintptr_t>(function)}};
  const auto visit = [](dl_phdr_info* binary, std::size_t /*size*/, void* data) {
    auto& [path, found] = *static_cast<Wanted*>(data);
    found.unloads = binary->dlpi_subs;
    for (int i = 0; i < binary->dlpi_phnum; ++i) {
      const auto& segment = binary->dlpi_phdr[i];
      if (segment.p_type == PT_LOAD &&
          found.address - binary->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
        path = binary->dlpi_name[0] != '\0' ? binary->dlpi_name : ownExecutable;
        found.base = binary->dlpi_addr;
        return 1;
      }
    }
    return 0;
  };
  dl_iterate_phdr(visit, &wanted);
  wanted.found.path = wanted.path;
  return wanted.found;
}

/// The file that a binary was loaded from, which its path need not name any more.
struct LoadedFile {
  std::string path;  ///< Where to read it now. Empty if it has been replaced or removed.
  unsigned long long inode = 0;
  long long modified = 0;  ///< In nanoseconds. A copy over an unloaded library keeps the inode.

  friend bool operator==(const LoadedFile& a, const LoadedFile& b) {
    return a.path == b.path && a.inode == b.inode && a.modified == b.modified;
  }
};

/// The system's record of the mapping follows a file that moves, and marks one that is deleted.
[[gnu::cold]] inline LoadedFile loadedFileOf(const Placement& placement) {
  if (placement.isExecutable()) return {ownExecutable};
  LoadedFile file;
  std::FILE* maps = std::fopen("/proc/self/maps", "re");
  if (maps == nullptr) return file;
  char line[4400];  // The longest path, after the numbers.
  const char* mapped = "";
  while (std::fgets(line, sizeof line, maps) != nullptr) {
    char* at = line;
    const unsigned long long start = std::strtoull(at, &at, 16);
    if (placement.address - start >= std::strtoull(at + 1, &at, 16) - start) continue;
    for (int field = 0; field < 3; ++field) at += 1 + std::strcspn(at + 1, " ");
    file.inode = std::strtoull(at, &at, 10);
    at[std::strcspn(at, "\n")] = '\0';
    mapped = at + std::strspn(at, " ");
    break;
  }
  static_cast<void>(std::fclose(maps));

  struct stat status{};
  if (::stat(placement.path.c_str(), &status) == 0 && status.st_ino == file.inode) {
    file.path = placement.path;
  } else if (::stat(mapped, &status) == 0) {  // A deleted file's name ends in " (deleted)".
    file.path = mapped;
  } else {
    return file;
  }
  file.modified = status.st_mtim.tv_sec * 1'000'000'000LL + status.st_mtim.tv_nsec;
  return file;
}

}  // namespace hipgauge::detail
