#pragma once

#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <hipgauge/binary/detail/bytes.hpp>
#include <memory>
#include <string>
#include <vector>

namespace hipgauge::detail {

[[nodiscard]] inline bool isDirectory(const std::string& path) noexcept {
  struct stat status{};
  return path != "-" && ::stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

/// The regular files under a directory, and the subdirectories that could not be listed.
struct DirectoryListing {
  std::vector<std::string> files;   ///< Sorted.
  std::vector<std::string> errors;  ///< Each names a directory and the cause.
};

/// The absolute path without links, or an empty string if there is none.
[[nodiscard]] inline std::string resolvedPath(const std::string& path) {
  std::string resolved(PATH_MAX, '\0');
  return ::realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : "";
}

/// Lists `root` recursively. Links to directories are not followed. A link to a file counts only
/// if the file lies outside `root`, so that `libx.so -> libx.so.1` is not read twice.
[[nodiscard]] inline DirectoryListing listDirectory(const std::string& root) {
  struct Closer {
    void operator()(DIR* directory) const noexcept { ::closedir(directory); }
  };
  const std::string inside = resolvedPath(root) + '/';
  DirectoryListing listing;
  std::vector<std::string> pending{root};
  while (!pending.empty()) {
    std::string folder = std::move(pending.back());
    pending.pop_back();
    const std::unique_ptr<DIR, Closer> directory(::opendir(folder.c_str()));
    if (!directory) {
      listing.errors.push_back(folder + ": cannot read: " + std::strerror(errno));
      continue;
    }
    if (!hasSuffix(folder, "/")) folder += '/';
    while (const dirent* entry = ::readdir(directory.get())) {
      const std::string_view name = static_cast<const char*>(entry->d_name);
      if (name == "." || name == "..") continue;
      std::string path = folder + std::string(name);
      struct stat status{};
      if (::lstat(path.c_str(), &status) != 0) {
        listing.errors.push_back(path + ": cannot read: " + std::strerror(errno));
      } else if (S_ISDIR(status.st_mode)) {
        pending.push_back(std::move(path));
      } else if (S_ISREG(status.st_mode) ||
                 (S_ISLNK(status.st_mode) && ::stat(path.c_str(), &status) == 0 &&
                  S_ISREG(status.st_mode) && !hasPrefix(resolvedPath(path), inside))) {
        listing.files.push_back(std::move(path));
      }
    }
  }
  std::sort(listing.files.begin(), listing.files.end());
  return listing;
}

}  // namespace hipgauge::detail
