#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hipgauge::test {

std::string readFile(const std::string& path);

/// Creates the folders above `path` too.
void writeFile(const std::string& path, std::string_view content);

std::vector<std::string> splitLines(const std::string& text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// A new folder that is removed with everything in it.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  [[nodiscard]] const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

  /// Writes a file inside the folder, and returns its path.
  // NOLINTNEXTLINE(modernize-use-nodiscard): the path is a convenience
  std::string write(std::string_view name, std::string_view content) const;

 private:
  std::string path_;
};

}  // namespace hipgauge::test
